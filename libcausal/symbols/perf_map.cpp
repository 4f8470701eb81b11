#include "libcausal/symbols/perf_map.h"

#include <charconv>
#include <filesystem>
#include <fstream>
#include <optional>

namespace causal::symbols {
namespace {

std::string_view without_blanks(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

std::optional<std::uint64_t> take_hexadecimal(std::string_view& text) {
  text = without_blanks(text);
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  text.remove_prefix(end - text.data());
  return error == std::errc() && (text.starts_with(' ') || text.starts_with('\t')) ? std::optional(value)
                                                                                   : std::nullopt;
}

}  // namespace

std::string perf_map_path(int pid) {
  const std::string process = "/proc/" + std::to_string(pid);
  std::string own_id = std::to_string(pid);
  std::ifstream status(process + "/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("NSpid:")) own_id = line.substr(line.find_last_of(" \t") + 1);
  }
  std::error_code error;
  const bool has_own_folder = std::filesystem::exists(process + "/root/tmp", error) &&
                              !std::filesystem::equivalent(process + "/root/tmp", "/tmp", error);
  return (has_own_folder ? process + "/root" : "") + "/tmp/perf-" + own_id + ".map";
}

void PerfMap::refresh() {
  std::error_code error;  // Also set for a FIFO, which would block us.
  const std::uint64_t size = std::filesystem::file_size(path_, error);
  if (error || size == bytes_read_) return;
  if (size < bytes_read_) *this = PerfMap(path_);
  std::ifstream file(path_);
  file.seekg(static_cast<std::streamoff>(bytes_read_));
  for (std::string line; std::getline(file, line) && !file.eof();) {
    bytes_read_ += line.size() + 1;
    add_line(line);
  }
}

void PerfMap::add_line(std::string_view line) {
  const auto begin = take_hexadecimal(line);
  const auto size = take_hexadecimal(line);
  if (!begin || !size || *begin + *size <= *begin) return;
  const std::uint64_t end = *begin + *size;
  auto first = code_.lower_bound(*begin);
  if (first != code_.begin() && std::prev(first)->second.end > *begin) --first;
  code_.erase(first, code_.lower_bound(end));
  code_[*begin] = {end, std::string(without_blanks(line))};
}

AddressRange PerfMap::range_at(std::uint64_t address) const {
  const auto next = code_.upper_bound(address);
  if (next == code_.begin() || std::prev(next)->second.end <= address) return {};
  return {std::prev(next)->first, std::prev(next)->second.end};
}

std::string_view PerfMap::name_at(std::uint64_t address) const {
  const AddressRange range = range_at(address);
  return range.contains(address) ? code_.at(range.begin).name : std::string_view();
}

}  // namespace causal::symbols
