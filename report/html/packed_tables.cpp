#include "report/html/packed_tables.h"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/json/serialize.hpp>
#include <iterator>
#include <protozero/varint.hpp>

#include "libcausal/profile/compression.h"

namespace causal::report {

void PackedTables::begin_column(const char* table, const char* column, std::size_t rows, Coding coding) {
  columns_.push_back(boost::json::array{table, column, rows, coding == Coding::kDifferences});
}

void PackedTables::add_number(std::int64_t value) {
  protozero::write_varint(std::back_inserter(numbers_), protozero::encode_zigzag64(value));
}

std::string PackedTables::finish() {
  using boost::archive::iterators::base64_from_binary;
  using boost::archive::iterators::transform_width;
  using Base64 = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
  json_["columns"] = std::move(columns_);
  const std::string bytes = gzip(boost::json::serialize(json_) + '\0' + numbers_);
  // Browsers need no padding.
  return {Base64(bytes.begin()), Base64(bytes.end())};
}

}  // namespace causal::report
