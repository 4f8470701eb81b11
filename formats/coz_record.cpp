#include "formats/coz_record.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include "libcausal/base/error.h"
#include "libcausal/base/words.h"

namespace causal::formats {

CozRecord::CozRecord(std::string_view line) { line.starts_with('{') ? parse_json(line) : parse_fields(line); }

void CozRecord::parse_json(std::string_view line) {
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;
  boost::system::error_code error;
  const boost::json::value record = boost::json::parse({line.data(), line.size()}, error, {}, options);
  if (error) throw Error("it is not JSON (" + error.message() + ")");
  for (const auto& field : record.get_object()) {
    const boost::json::value& value = field.value();
    fields_[field.key()] = value.is_string() ? std::string(value.get_string()) : boost::json::serialize(value);
  }
  type_ = text("type");
}

void CozRecord::parse_fields(std::string_view line) {
  type_ = take_word(line);
  // Pasting turns tabs into spaces. Then a word without an equals sign goes on with the value before it.
  const char separator = line.find('\t') != std::string_view::npos ? '\t' : ' ';
  std::string* value = nullptr;
  while (!line.empty()) {
    std::string_view field = trim(take_field(line, separator));
    if (field.find('=') != std::string_view::npos) {
      std::string key(take_field(field, '='));
      std::ranges::replace(key, '-', '_');
      value = &(fields_[key] = field);
    } else if (value != nullptr && !field.empty()) {
      value->append(" ").append(field);
    }
  }
}

const std::string& CozRecord::text(const std::string& key) const {
  const auto found = fields_.find(key);
  if (found == fields_.end()) throw Error("it has no " + key);
  return found->second;
}

double CozRecord::number(const std::string& key) const {
  const auto value = parse_number<double>(text(key));
  if (!value || !std::isfinite(*value)) throw Error("its " + key + " is " + excerpt(text(key)) + ", not a number");
  return *value;
}

}  // namespace causal::formats
