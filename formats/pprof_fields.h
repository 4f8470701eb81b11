// The field numbers of pprof's profile.proto.
#pragma once

#include <cstdint>

namespace causal::formats::pprof {

// clang-format off
namespace profile {
enum : std::uint32_t { kSampleType = 1, kSample, kMapping, kLocation, kFunction, kString, kDropFrames, kKeepFrames,
                       kTime, kDuration, kPeriodType, kPeriod, kComment, kDefaultSampleType, kDocUrl };
}
namespace value_type { enum : std::uint32_t { kType = 1, kUnit }; }
namespace sample { enum : std::uint32_t { kLocation = 1, kValue, kLabel }; }
namespace label { enum : std::uint32_t { kKey = 1, kText, kNumber }; }
namespace mapping {
enum : std::uint32_t { kId = 1, kStart, kLimit, kOffset, kFile, kBuildId, kHasFunctions, kHasFiles, kHasLines, kHasInlines };
}
namespace location { enum : std::uint32_t { kId = 1, kMapping, kAddress, kLine }; }
namespace line { enum : std::uint32_t { kFunction = 1, kLine }; }
namespace function { enum : std::uint32_t { kId = 1, kName, kSystemName, kFile }; }
// clang-format on

}  // namespace causal::formats::pprof
