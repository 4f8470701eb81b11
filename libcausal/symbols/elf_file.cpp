#include "libcausal/symbols/elf_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "libcausal/symbols/byte_reader.h"
#include "libcausal/symbols/matches.h"

namespace causal::symbols {
namespace {

std::vector<AddressRange> code_of(const ElfHeaders& headers) {
  std::vector<AddressRange> code;
  for (const ElfSection& section : headers.sections) {
    if ((section.flags & SHF_EXECINSTR) != 0) code.push_back({section.address, section.address + section.size});
  }
  if (!code.empty()) return merged(code);
  for (const ElfSegment& segment : headers.segments) {
    if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
    code.push_back({std::max(segment.address, sizeof(Elf64_Ehdr)), segment.address + segment.size});
  }
  return merged(code);
}

std::int64_t modification_time(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000ULL + status.st_mtim.tv_nsec;
}

std::string build_id_in(std::string_view notes) {
  const auto padding = [](std::uint32_t size) { return -size % 4; };
  for (ByteReader reader(notes); !reader.done();) {
    const auto header = reader.read<Elf64_Nhdr>();
    const std::string_view owner = reader.take(header.n_namesz);
    reader.take(padding(header.n_namesz));
    const std::string content(reader.take(header.n_descsz));
    reader.take(padding(header.n_descsz));
    if (header.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU")) return boost::algorithm::hex_lower(content);
  }
  return {};
}

}  // namespace

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  // A path that has become a FIFO must not block us.
  return adopt(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::unique_ptr<ElfFile> ElfFile::open_vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return nullptr;
  return of_bytes({reinterpret_cast<const char*>(header), header->e_shoff + header->e_shnum * header->e_shentsize});
}

std::unique_ptr<ElfFile> ElfFile::of_bytes(std::string_view bytes) {
  const int copy = memfd_create("elf", MFD_CLOEXEC);
  // A failure leaves a file that is not ELF.
  [[maybe_unused]] const auto written = write(copy, bytes.data(), bytes.size());
  return adopt(copy);
}

std::unique_ptr<ElfFile> ElfFile::adopt(int descriptor) {
  if (descriptor < 0) return nullptr;
  std::unique_ptr<ElfFile> file(new ElfFile(descriptor));
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  file->size_ = status.st_size;
  file->modified_ = modification_time(status);
  file->headers_ = read_elf_headers(descriptor);
  if (!file->headers_.is_elf) return nullptr;
  file->code_ = code_of(file->headers_);
  file->build_id_ = file->read_build_id();
  return file;
}

ElfFile::~ElfFile() { close(descriptor_); }

bool ElfFile::was_overwritten() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0 || modification_time(status) == modified_) return false;
  return build_id_.empty() || read_build_id() != build_id_;
}

bool ElfFile::is_native() const {
#if defined(__x86_64__)
  return is_64_bit() && machine() == EM_X86_64;
#elif defined(__aarch64__)
  return is_64_bit() && machine() == EM_AARCH64;
#endif
}

const ElfFile::Segment* ElfFile::segment(std::uint32_t type) const {
  const auto found = std::ranges::find(segments(), type, &Segment::type);
  return found == segments().end() ? nullptr : &*found;
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(headers_.sections, name, &Section::name);
  return found == headers_.sections.end() || found->size == 0 || found->type == SHT_NOBITS ? nullptr : &*found;
}

bool ElfFile::is_code(std::uint64_t address) const {
  const auto range = std::ranges::upper_bound(code_, address, {}, &AddressRange::end);
  return range != code_.end() && range->begin <= address;
}

std::string ElfFile::read(std::uint64_t offset, std::uint64_t size) const {
  if (offset >= size_) return {};
  std::string bytes(std::min(size, size_ - offset), '\0');
  bytes.resize(std::max<ssize_t>(0, pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset))));
  return bytes;
}

std::string ElfFile::read_at_address(std::uint64_t address, std::uint64_t size) const {
  for (const Segment& segment : segments()) {
    const std::uint64_t inside = address - segment.address;
    if (segment.type != PT_LOAD || inside >= segment.size) continue;
    return read(segment.offset + inside, std::min(size, segment.size - inside));
  }
  return {};
}

std::string ElfFile::read_section(std::string_view name) const {
  const Section* found = section(name);
  return found == nullptr ? std::string() : read(found->offset, found->size);
}

std::vector<ElfFile::Symbol> ElfFile::symbols(const std::string& table) const {
  const Section* found = section(table);
  if (found == nullptr && table == ".dynsym") return loader_symbols();
  if (found == nullptr || !is_64_bit()) return {};
  std::vector<Symbol> symbols = read_elf_symbols(descriptor_, found - headers_.sections.data());
  for (Symbol& symbol : symbols) symbol.name.resize(std::min(symbol.name.find('@'), symbol.name.size()));
  return symbols;
}

std::string ElfFile::read_build_id() const {
  // A debug file's segments keep stale offsets, and the files that dwz makes have none.
  std::string id = build_id_in(read_section(".note.gnu.build-id"));
  for (const Segment& segment : segments()) {
    if (id.empty() && segment.type == PT_NOTE) id = build_id_in(read(segment.offset, segment.size));
  }
  return id;
}

}  // namespace causal::symbols
