// The tables that all threads of a Firefox Profiler file share.
#pragma once

#include <boost/json/value.hpp>
#include <map>
#include <optional>
#include <tuple>

#include "formats/sample_collector.h"
#include "libcausal/profile/profile.h"

namespace causal::formats::firefox {

/// The format keeps a table as an array for each column.
class Table {
 public:
  Table(std::initializer_list<const char*> names) : names_(names), columns_(names.size()) {}

  /// Returns the row's index.
  std::size_t add(std::initializer_list<boost::json::value> row);
  [[nodiscard]] std::size_t size() const { return columns_.front().size(); }
  boost::json::object take();

 private:
  std::vector<const char*> names_;
  std::vector<boost::json::array> columns_;
};

/// Indexes into `categories()`.
enum Category : std::uint8_t { kOther, kIdle, kUser, kKernel, kRunQueue, kLock, kInputOutput, kWait };

boost::json::array categories();
Category category_of(Activity activity, bool is_idle = false);

class SharedTables {
 public:
  explicit SharedTables(const StackTable& stacks) : stacks_(stacks) {}

  std::size_t text(std::string_view text);
  /// A wait ends in a frame of its own, such as `[lock]`.
  std::size_t stack_of(const Sample& sample);

  boost::json::object take_shared();
  boost::json::array take_libraries() { return std::move(libraries_); }

 private:
  std::size_t resource(const std::string& module);
  std::size_t source(const std::string& file);
  std::size_t function(const Frame& frame);
  std::size_t call(std::optional<std::size_t> caller, const Frame& frame, Category category);

  const StackTable& stacks_;
  boost::json::array texts_;
  boost::json::array libraries_;
  Table resources_{"lib", "name", "host", "type"};
  Table sources_{"uuid", "filename"};
  Table functions_{"name", "isJS", "relevantForJS", "resource", "source", "lineNumber", "columnNumber"};
  Table frames_{"func",        "line",         "category",      "subcategory", "address",
                "inlineDepth", "nativeSymbol", "innerWindowID", "column"};
  Table calls_{"frame", "prefix"};
  TextMap<std::size_t> text_ids_;
  TextMap<std::size_t> resource_ids_;
  TextMap<std::size_t> source_ids_;
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, std::size_t> function_ids_;
  std::map<std::tuple<std::size_t, int, Category>, std::size_t> frame_ids_;
  std::map<std::pair<std::optional<std::size_t>, std::size_t>, std::size_t> call_ids_;
  std::map<std::tuple<StackId, Activity, bool>, std::size_t> stack_ids_;
};

}  // namespace causal::formats::firefox
