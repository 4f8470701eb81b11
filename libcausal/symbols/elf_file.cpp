#include "libcausal/symbols/elf_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <elf/elf++.hh>
#include <list>

#include "libcausal/symbols/byte_reader.h"
#include "libcausal/symbols/matches.h"

namespace causal::symbols {
namespace {

class CopyingLoader : public elf::loader {
 public:
  explicit CopyingLoader(const ElfFile& file) : file_(file) {}

  const void* load(off_t offset, std::size_t size) override {
    std::string& piece = pieces_.emplace_back(file_.read(offset, size));
    if (piece.size() != size) throw elf::format_error("the file ends early");
    // libelfin reads a whole entry even where a damaged header gives the table a shorter one.
    piece.append(sizeof(Elf64_Shdr), '\0');
    return piece.data();
  }

 private:
  const ElfFile& file_;
  std::list<std::string> pieces_;
};

/// libelfin's sections and segments share ownership of the file that owns them; this breaks that cycle.
struct ParsedElf : elf::elf {
  explicit ParsedElf(const ElfFile& file) : ::elf::elf(std::make_shared<CopyingLoader>(file)) {}
  ~ParsedElf() {
    const_cast<std::vector<::elf::section>&>(sections()).clear();
    const_cast<std::vector<::elf::segment>&>(segments()).clear();
  }
};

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
  const int copy = memfd_create("vdso", MFD_CLOEXEC);
  // A failure leaves a file that is not ELF.
  [[maybe_unused]] const auto written = write(copy, header, header->e_shoff + header->e_shnum * header->e_shentsize);
  return adopt(copy);
}

std::unique_ptr<ElfFile> ElfFile::adopt(int descriptor) {
  if (descriptor < 0) return nullptr;
  std::unique_ptr<ElfFile> file(new ElfFile(descriptor));
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  file->size_ = status.st_size;
  try {
    file->read_headers();
  } catch (const std::exception&) {
    if (file->segments_.empty()) return nullptr;  // Damaged sections alone do not stop a program from running.
  }
  if (file->code_.empty()) {
    for (const Segment& segment : file->segments_) {
      if (segment.type != PT_LOAD || (segment.flags & PF_X) == 0) continue;
      file->code_.push_back({std::max(segment.address, sizeof(Elf64_Ehdr)), segment.address + segment.size});
    }
  }
  file->code_ = merged(file->code_);
  return file;
}

ElfFile::~ElfFile() { close(descriptor_); }

void ElfFile::read_headers() {
  const ParsedElf parsed(*this);
  is_64_bit_ = parsed.get_hdr().ei_class == elf::elfclass::_64;
  machine_ = parsed.get_hdr().machine;
  for (const elf::segment& segment : parsed.segments()) {
    const auto& header = segment.get_hdr();
    segments_.push_back({static_cast<std::uint32_t>(header.type), static_cast<std::uint32_t>(header.flags),
                         header.vaddr, header.offset, header.filesz});
  }
  for (const elf::section& section : parsed.sections()) {
    const auto& header = section.get_hdr();
    const bool is_code = (static_cast<std::uint64_t>(header.flags) & SHF_EXECINSTR) != 0;
    const std::uint64_t size = header.type == elf::sht::nobits ? 0 : header.size;
    sections_.push_back({section.get_name(), is_code, header.addr, header.offset, size, header.entsize});
    if (is_code) code_.push_back({header.addr, header.addr + header.size});
  }
}

bool ElfFile::is_native() const {
#if defined(__x86_64__)
  return is_64_bit_ && machine_ == EM_X86_64;
#elif defined(__aarch64__)
  return is_64_bit_ && machine_ == EM_AARCH64;
#endif
}

const ElfFile::Segment* ElfFile::segment(std::uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, &Segment::type);
  return found == segments_.end() ? nullptr : &*found;
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &Section::name);
  return found == sections_.end() || found->size == 0 ? nullptr : &*found;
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
  for (const Segment& segment : segments_) {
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
  std::vector<Symbol> symbols;
  const Section* found = section(table);
  if (found == nullptr || !is_64_bit_ || found->size % sizeof(Elf64_Sym) != 0) return symbols;
  try {
    const ParsedElf parsed(*this);
    const elf::section& entries = parsed.sections().at(found - sections_.data());
    if (entries.get_hdr().link >= sections_.size()) return symbols;
    for (const elf::sym& symbol : entries.as_symtab()) {
      const auto& data = symbol.get_data();
      const std::string_view name = symbol.get_name(nullptr);
      symbols.push_back({std::string(name.substr(0, name.find('@'))), data.value, data.size,
                         data.type() == elf::stt::func, static_cast<int>(data.shnxd) != SHN_UNDEF,
                         data.binding() == elf::stb::local});
    }
  } catch (const std::exception&) {
    // The symbols before the damage are still good.
  }
  return symbols;
}

ElfFile::Dynamic ElfFile::dynamic() const {
  Dynamic result;
  const Segment* found = segment(PT_DYNAMIC);
  if (found == nullptr || !is_64_bit_) return result;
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
  for (const Segment& segment : segments_) {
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
