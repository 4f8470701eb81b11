#pragma once

#include <boost/json/value.hpp>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

namespace causal::report {

/// A JSON string from bytes in any encoding.
boost::json::string json_text(std::string_view text);

struct ResultType {
  std::string name;
  std::string base;
  std::string summary;
  std::vector<std::pair<std::string, std::string>> fields;  ///< Names, and types in Python's notation.
};

/// A result is defined by one function, which names its fields to one of these. Called on a real result, that gives
/// its JSON. Called on an empty one with a list of types, it gives the types that Python has for it.
class Fields {
 public:
  explicit Fields(std::vector<ResultType>* types = nullptr) : types_(types) {}

  /// Names the type of the fields that follow. It extends the type of those before them.
  void begin(const char* type, const char* summary = "");

  /// `value` is a number, flag or text, an item for `describe(Fields&, item)`, or an optional, vector or map of such.
  template <class Value, class Describe = std::nullptr_t>
  void put(const char* name, const Value& value, const Describe& describe = {}) {
    if (types_ == nullptr) {
      object_[name] = json_of(value, describe);
    } else {
      type_.fields.emplace_back(name, type_of<Value>(describe));
    }
  }

  /// JSON may lack the field. Python then has None, or an empty tuple.
  template <class Value, class Describe = std::nullptr_t>
  void put_if(bool is_present, const char* name, const Value& value, const Describe& describe = {}) {
    if (types_ != nullptr || is_present) put(name, value, describe);
    if (types_ != nullptr && !kIsList<Value>) type_.fields.back().second += " | None";
  }

  boost::json::object take_json() { return std::move(object_); }
  /// Adds the type to the list, after those that it uses, and returns its name.
  std::string end();

 private:
  template <class Value>
  static constexpr bool kIsText = std::is_convertible_v<Value, std::string_view>;
  template <class Value>
  static constexpr bool kIsList = std::ranges::range<Value> && !kIsText<Value>;

  template <class Value, class Describe>
  static boost::json::value json_of(const Value& value, const Describe& describe) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else if constexpr (kIsText<Value>) {
      return json_text(value);
    } else if constexpr (requires { value.has_value(); }) {
      return value ? json_of(*value, describe) : nullptr;
    } else if constexpr (requires { typename Value::mapped_type; }) {
      boost::json::object entries;
      for (const auto& [key, item] : value) entries[json_text(key)] = json_of(item, describe);
      return entries;
    } else if constexpr (kIsList<Value>) {
      boost::json::array items;
      for (const auto& item : value) items.push_back(json_of(item, describe));
      return items;
    } else {
      Fields fields;
      describe(fields, value);
      return fields.take_json();
    }
  }

  template <class Value, class Describe>
  std::string type_of(const Describe& describe) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return std::is_same_v<Value, bool> ? "bool" : std::is_integral_v<Value> ? "int" : "float";
    } else if constexpr (kIsText<Value>) {
      return "str";
    } else if constexpr (requires(Value value) { value.has_value(); }) {
      return type_of<typename Value::value_type>(describe) + " | None";
    } else if constexpr (requires { typename Value::mapped_type; }) {
      return "dict[str, " + type_of<typename Value::mapped_type>(describe) + "]";
    } else if constexpr (kIsList<Value>) {
      return "tuple[" + type_of<typename Value::value_type>(describe) + ", ...]";
    } else {
      Fields fields(types_);
      describe(fields, Value{});
      return fields.end();
    }
  }

  std::vector<ResultType>* types_;
  ResultType type_;
  boost::json::object object_;
};

template <class Value>
std::optional<Value> only_if(bool is_known, const Value& value) {
  return is_known ? std::optional(value) : std::nullopt;
}

}  // namespace causal::report
