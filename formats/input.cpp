#include "formats/input.h"

#include <unistd.h>

#include <boost/locale/encoding_utf.hpp>
#include <cstdio>
#include <memory>
#include <utility>

#include "libcausal/base/error.h"
#include "libcausal/base/figures.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/compression.h"
#include "libcausal/profile/limits.h"

namespace causal::formats {
namespace {

/// Small enough to stay in the processor's cache.
constexpr std::size_t kChunkBytes = std::size_t{256} << 10;
constexpr std::string_view kGzipMagic = "\x1f\x8b";

class GzipSource {
 public:
  GzipSource(std::string head, ByteSource rest, Input& owner)
      : compressed_(std::move(head)), pending_(compressed_), rest_(std::move(rest)), owner_(owner) {}

  std::size_t read(std::span<char> output) {
    while (inflater_.state() != Inflater::State::kDamaged) {
      if (pending_.empty()) {
        compressed_.resize(kChunkBytes);
        pending_ = {compressed_.data(), rest_(compressed_)};
      }
      const bool at_end = pending_.empty();
      if (at_end && inflater_.state() == Inflater::State::kMemberEnded) return 0;
      if (const std::size_t produced = inflater_.inflate(pending_, output)) return produced;
      if (at_end && inflater_.state() == Inflater::State::kInMember) {
        owner_.note_cut_off();
        return 0;
      }
    }
    // Damage shows only at the checksum, so nothing that came before it can be trusted.
    throw Error("its gzip data is damaged.\n  Copy or compress it again.");
  }

 private:
  std::string compressed_;
  std::string_view pending_;
  ByteSource rest_;
  Input& owner_;
  Inflater inflater_;
};

std::string utf16_to_utf8(std::string_view bytes, bool big_endian) {
  std::u16string units(bytes.size() / 2, u'\0');
  if (big_endian) {
    swab(bytes.data(), units.data(), static_cast<ssize_t>(bytes.size()));
  } else {
    std::memcpy(units.data(), bytes.data(), units.size() * 2);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

ByteSource file_source(const std::string& path) {
  std::FILE* const opened = path == "-" ? stdin : std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) throw Error(std::string(std::strerror(errno)) + ".");
  const std::shared_ptr<std::FILE> file(opened, [](std::FILE* open) { return open == stdin ? 0 : std::fclose(open); });
  return [file](std::span<char> buffer) {
    const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) throw Error(std::string(std::strerror(errno)) + ".");
    return size;
  };
}

ByteSource memory_source(std::string_view bytes) {
  return [bytes](std::span<char> buffer) mutable {
    const std::size_t size = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(size);
    return size;
  };
}

Input::Input(std::string name, ByteSource source) : name_(std::move(name)), source_(std::move(source)) {
  // pprof files are gzipped to begin with, and archives gzip them again.
  for (int layer = 0; layer < 2 && !head().empty() && kGzipMagic.starts_with(head().substr(0, 2)); ++layer) undo_gzip();
}

void Input::undo_gzip() {
  const auto gzip_source = std::make_shared<GzipSource>(std::string(unread()), std::move(source_), *this);
  source_ = [gzip_source](std::span<char> buffer) { return gzip_source->read(buffer); };
  replace_contents("");
  exhausted_ = false;
}

void Input::replace_contents(std::string contents) {
  buffer_ = std::move(contents);
  begin_ = 0;
  end_ = buffer_.size();
}

bool Input::fill() {
  if (exhausted_) return false;
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  end_ -= std::exchange(begin_, 0);
  if (buffer_.size() < end_ + kChunkBytes) buffer_.resize(end_ + kChunkBytes);
  const std::size_t size = source_(std::span(buffer_).subspan(end_, kChunkBytes));
  end_ += size;
  exhausted_ = size == 0;
  return !exhausted_;
}

std::string_view Input::head() {
  while (end_ - begin_ < kChunkBytes && fill()) continue;
  return unread();
}

std::string Input::read_all() {
  while (fill()) {
    if (end_ > kMaxBinaryBytes) throw Error("it holds over 1 GiB, which is past the limit for its format.");
  }
  buffer_.resize(end_);
  buffer_.erase(0, begin_);
  begin_ = end_ = 0;
  return std::exchange(buffer_, {});
}

void Input::begin_text() {
  if (const bool big_endian = head().starts_with("\xfe\xff"); big_endian || head().starts_with("\xff\xfe")) {
    replace_contents(utf16_to_utf8(read_all(), big_endian));
  }
  if (head().find('\n') == std::string_view::npos && head().find('\r') != std::string_view::npos) line_end_ = '\r';
  if (head().starts_with(kByteOrderMark)) begin_ += kByteOrderMark.size();
}

std::optional<std::string_view> Input::next_line() {
  std::size_t length = unread().find(line_end_);
  while (length == std::string_view::npos && end_ - begin_ <= kMaxLineBytes) {
    const std::size_t searched = end_ - begin_;
    if (!fill()) break;
    length = unread().find(line_end_, searched);
  }
  if (begin_ == end_) return std::nullopt;
  ++line_number_;
  std::string_view line = unread().substr(0, length);
  if (line.size() > kMaxLineBytes) {
    throw Error("line " + std::to_string(line_number_) + " is longer than the limit of 16 MiB.");
  }
  begin_ = std::min(end_, begin_ + line.size() + 1);
  last_line_open_ = length == std::string_view::npos && !trim(line).empty();
  while (line.ends_with('\r')) line.remove_suffix(1);
  // Files that were joined have a mark at each seam.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line;
}

void Input::skip_line(std::string_view cause) {
  if (skipped_lines_++ == 0) first_skip_ = "line " + std::to_string(line_number_) + ": " + std::string(cause);
}

std::vector<Warning> Input::warnings() const {
  std::vector<Warning> result;
  if (skipped_lines_ > 0) {
    result.push_back({name_ + ": skipped " + figures::counted(skipped_lines_, "line") + " that could not be read" +
                      (skipped_lines_ > 1 ? "; the first is " : ", ") + first_skip_ + "."});
  }
  if (cut_off_) {
    result.push_back({name_ + " is cut off. What came before is shown."});
  } else if (last_line_open_) {
    result.push_back({name_ + " may be cut off: line " + std::to_string(line_number_) + " has no line end."});
  }
  return result;
}

}  // namespace causal::formats
