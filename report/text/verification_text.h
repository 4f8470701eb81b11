#pragma once

#include "report/findings/verification.h"
#include "report/text/text_layout.h"

namespace causal::report {

void write_verification(std::ostream& out, const Verification& verification, const TextStyle& style = {});

}  // namespace causal::report
