#include "libcausal/symbols/elf_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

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

std::string hexadecimal_bytes(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  return text;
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
  file->headers_ = read_elf_headers(descriptor);
  if (!file->headers_.is_elf) return nullptr;
  file->code_ = code_of(file->headers_);
  return file;
}

ElfFile::~ElfFile() { close(descriptor_); }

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
  if (found == nullptr || !is_64_bit()) return {};
  std::vector<Symbol> symbols = read_elf_symbols(descriptor_, found - headers_.sections.data());
  for (Symbol& symbol : symbols) symbol.name.resize(std::min(symbol.name.find('@'), symbol.name.size()));
  return symbols;
}

ElfFile::Dynamic ElfFile::dynamic() const {
  Dynamic result;
  const Segment* found = segment(PT_DYNAMIC);
  if (found == nullptr || !is_64_bit()) return result;
  const std::string bytes = read(found->offset, found->size);
  std::vector<Elf64_Dyn> entries;
  for (ByteReader reader(bytes); !reader.done();) entries.push_back(reader.read<Elf64_Dyn>());
  const auto strings = std::ranges::find(entries, DT_STRTAB, &Elf64_Dyn::d_tag);
  if (strings == entries.end()) return result;
  const auto text = [&](const Elf64_Dyn& entry) {
    constexpr std::uint64_t kLongestPathList = 1 << 15;
    return std::string(
        ByteReader(read_at_address(strings->d_un.d_ptr + entry.d_un.d_val, kLongestPathList)).c_string());
  };
  for (const Elf64_Dyn& entry : entries) {
    if (entry.d_tag == DT_NULL) break;
    if (entry.d_tag == DT_NEEDED) result.needed.push_back(text(entry));
    if (entry.d_tag == DT_SONAME) result.soname = text(entry);
    if (entry.d_tag == DT_RPATH) result.rpath = text(entry);
    if (entry.d_tag == DT_RUNPATH) result.runpath = text(entry);
  }
  return result;
}

std::string ElfFile::build_id() const {
  const auto padding = [](std::uint32_t size) { return -size % 4; };
  for (const Segment& segment : segments()) {
    if (segment.type != PT_NOTE) continue;
    const Section* own_section = section(".note.gnu.build-id");  // A debug file's segments keep stale offsets.
    const std::string notes =
        own_section != nullptr ? read_section(own_section->name) : read(segment.offset, segment.size);
    for (ByteReader reader(notes); !reader.done();) {
      const auto header = reader.read<Elf64_Nhdr>();
      const std::string_view owner = reader.take(header.n_namesz);
      reader.take(padding(header.n_namesz));
      const std::string_view content = reader.take(header.n_descsz);
      reader.take(padding(header.n_descsz));
      if (header.n_type == NT_GNU_BUILD_ID && owner.starts_with("GNU")) return hexadecimal_bytes(content);
    }
  }
  return {};
}

}  // namespace causal::symbols
