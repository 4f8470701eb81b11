// The one definition of every result that a program can read, as JSON or in Python.
#pragma once

#include <boost/json/serialize.hpp>

#include "report/findings/diagnosis.h"
#include "report/findings/difference.h"
#include "report/findings/time_summary.h"
#include "report/findings/verification.h"
#include "report/json/fields.h"

namespace causal::report {

/// What `report --json` prints, and the page draws. docs/reading-a-report.md explains the fields.
void describe_findings(Fields& out, const Profile& profile, const Analysis& analysis, const TimeSummary& time);
void describe_time(Fields& out, const TimeSummary& time);
/// What `verify --json` prints; see docs/verify.md.
void describe_verification(Fields& out, const Verification& verification);

// Only Python asks for these.
void describe_measurement(Fields& out, const experiments::ExperimentResult& result);
void describe_pairs(Fields& out, const Profile& profile);
void describe_stacks(Fields& out, const StackView& view);
void describe_difference(Fields& out, const Difference& difference, const Basis& basis);
void describe_diagnosis(Fields& out, const Diagnosis& diagnosis);

/// The types of all of the above.
std::vector<ResultType> result_types();

/// On one line.
template <class... Results>
std::string to_json(void (*describe)(Fields&, const Results&...), const Results&... results) {
  Fields fields;
  describe(fields, results...);
  return boost::json::serialize(fields.take_json());
}

}  // namespace causal::report
