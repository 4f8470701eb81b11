// Tables of a million rows, small enough for a page. assets/explorer_data.js unpacks them.
#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <string>
#include <string_view>

namespace causal::report {

class PackedTables {
 public:
  enum class Coding : std::uint8_t { kPlain, kDifferences };

  /// For text, and for what is small.
  boost::json::object& json() { return json_; }

  /// Adds `value_of(row)`, a whole number, for each row. The page finds them in `table.column`.
  template <class Rows, class ValueOf>
  void add_column(const char* table, const char* column, const Rows& rows, const ValueOf& value_of,
                  Coding coding = Coding::kPlain) {
    begin_column(table, column, std::size(rows), coding);
    std::int64_t base = 0;
    for (const auto& row : rows) {
      const auto value = static_cast<std::int64_t>(value_of(row));
      add_number(value - base);
      if (coding == Coding::kDifferences) base = value;
    }
  }

  /// Base64 of the gzip of: the JSON, a zero byte, and the columns as zigzag varints.
  std::string finish();

 private:
  void begin_column(const char* table, const char* column, std::size_t rows, Coding coding);
  void add_number(std::int64_t value);

  boost::json::object json_;
  boost::json::array columns_;
  std::string numbers_;
};

}  // namespace causal::report
