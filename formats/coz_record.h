// One line of a Coz profile, in either format.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace causal::formats {

class CozRecord {
 public:
  /// Throws `Error` with the cause, as the accessors do for a missing or bad field.
  explicit CozRecord(std::string_view line);

  [[nodiscard]] const std::string& type() const { return type_; }
  [[nodiscard]] bool has(const std::string& key) const { return fields_.contains(key); }
  [[nodiscard]] const std::string& text(const std::string& key) const;
  /// Finite.
  [[nodiscard]] double number(const std::string& key) const;

 private:
  void parse_json(std::string_view line);
  void parse_fields(std::string_view line);

  std::string type_;
  std::map<std::string, std::string> fields_;  ///< Keys are spelled with `_` where the older format has `-`.
};

}  // namespace causal::formats
