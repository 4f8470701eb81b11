#pragma once

#include "report/findings/diagnosis.h"
#include "report/text/text_layout.h"

namespace causal::report {

void write_diagnosis(std::ostream& out, const Diagnosis& diagnosis, const TextStyle& style = {});

}  // namespace causal::report
