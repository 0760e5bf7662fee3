// A loader for the little of ELF that LLVM's routines use: code, constants, and relative references to them.
#include "cpu/jit/object.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <string>

#include "base/error.h"

namespace weft::cpu::jit {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kNotLoaded = SIZE_MAX;

/// A function outside the routine may be further away than a call reaches, so calls go through one of these.
struct Stub {
  std::array<uint8_t, 8> jumpToAddress = {0xFF, 0x25, 2, 0, 0, 0, 0xCC, 0xCC};  // jmp *2(%rip)
  const void* address = nullptr;
};

void require(bool condition, std::string_view what) {
  if (!condition) fail(ErrorCode::Internal, "A routine's object file has {}.", what);
}

size_t roundUp(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

std::shared_ptr<void> mapPages(size_t size) {
  void* memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  if (memory == MAP_FAILED) fail(ErrorCode::OutOfMemory, "There is no memory for {} bytes of code.", size);
  return {memory, [size](void* pages) { munmap(pages, size); }};
}

void makeExecutable(void* pages, size_t size) {
  if (mprotect(pages, size, PROT_READ | PROT_EXEC) == 0) return;
  // Changing part of a mapping makes another, of which a process may have only so many.
  if (errno == ENOMEM) fail(ErrorCode::OutOfMemory, "There is no memory for {} bytes of code.", size);
  fail(ErrorCode::Internal, "The system does not let generated code run: {}.", std::strerror(errno));
}

class Loader {
 public:
  explicit Loader(std::span<const std::byte> object) : object_(object) {
    const auto header = table<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr))[0];
    require(std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
                header.e_type == ET_REL && header.e_machine == EM_X86_64,
            "the wrong header");
    sections_ = table<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& section : sections_) {
      places_.push_back((section.sh_flags & SHF_ALLOC) != 0 ? place(section) : kNotLoaded);
      if (section.sh_type != SHT_SYMTAB) continue;
      require(section.sh_link < sections_.size(), "no names");
      symbols_ = table<Elf64_Sym>(section.sh_offset, section.sh_size);
      names_ = contents(sections_[section.sh_link]);
    }
    stubs_ = roundUp(size_, sizeof(Stub));
    size_ = stubs_ + sizeof(Stub) * std::ranges::count_if(symbols_, isImport);
  }

  Routine load() {
    const std::shared_ptr<void> pages = mapPages(size_);
    image_ = static_cast<std::byte*>(pages.get());

    for (size_t i = 0; i < sections_.size(); ++i) {
      if (places_[i] != kNotLoaded) std::ranges::copy(contents(sections_[i]), image_ + places_[i]);
    }
    std::byte* entry = resolveSymbols();
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_RELA || !isLoaded(section.sh_info)) continue;
      for (const Elf64_Rela& relocation : table<Elf64_Rela>(section.sh_offset, section.sh_size))
        relocate(relocation, section.sh_info);
    }
    makeExecutable(image_, size_);
    return Routine({pages, entry});
  }

 private:
  static bool isImport(const Elf64_Sym& symbol) {
    return symbol.st_shndx == SHN_UNDEF && symbol.st_name != 0;
  }
  bool isLoaded(size_t section) const { return section < places_.size() && places_[section] != kNotLoaded; }

  std::span<const std::byte> bytes(uint64_t offset, uint64_t size) const {
    require(offset <= object_.size() && size <= object_.size() - offset, "a part past its end");
    return object_.subspan(offset, size);
  }
  std::span<const std::byte> contents(const Elf64_Shdr& section) const {
    return bytes(section.sh_offset, section.sh_size);
  }
  template <typename Entry>
  std::vector<Entry> table(uint64_t offset, uint64_t size) const {
    const std::span<const std::byte> source = bytes(offset, size - size % sizeof(Entry));
    std::vector<Entry> entries(size / sizeof(Entry));
    std::ranges::copy(source, reinterpret_cast<std::byte*>(entries.data()));
    return entries;
  }

  size_t place(const Elf64_Shdr& section) {
    require(section.sh_type != SHT_NOBITS && section.sh_addralign <= kPageBytes, "an unusable section");
    const size_t start = roundUp(size_, std::max<size_t>(section.sh_addralign, 1));
    size_ = start + contents(section).size();
    return start;
  }

  const void* findImport(const Elf64_Sym& symbol) const {
    require(symbol.st_name < names_.size(), "a symbol with no name");
    const auto* first = reinterpret_cast<const char*>(&names_[symbol.st_name]);
    const std::string name(first, strnlen(first, names_.size() - symbol.st_name));
    const void* address = dlsym(RTLD_DEFAULT, name.c_str());
    if (address == nullptr) fail(ErrorCode::Internal, "A routine calls {}, which this process lacks.", name);
    return address;
  }

  /// Returns the function's address.
  std::byte* resolveSymbols() {
    std::byte* entry = nullptr;
    std::byte* stub = image_ + stubs_;
    for (const Elf64_Sym& symbol : symbols_) {
      std::byte* address = nullptr;
      if (isImport(symbol)) {
        new (stub) Stub{.address = findImport(symbol)};
        address = std::exchange(stub, stub + sizeof(Stub));
      } else if (isLoaded(symbol.st_shndx) && symbol.st_value <= sections_[symbol.st_shndx].sh_size) {
        address = image_ + places_[symbol.st_shndx] + symbol.st_value;
        if (symbol.st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC)) entry = address;
      }
      addresses_.push_back(address);
    }
    require(entry != nullptr, "no function");
    return entry;
  }

  void relocate(const Elf64_Rela& relocation, size_t section) const {
    const size_t symbol = ELF64_R_SYM(relocation.r_info);
    require(symbol < addresses_.size() && addresses_[symbol] != nullptr, "a reference to nothing");
    const uint64_t absolute = reinterpret_cast<uintptr_t>(addresses_[symbol]) + relocation.r_addend;
    const uint64_t relative =
        absolute - (reinterpret_cast<uintptr_t>(image_) + places_[section] + relocation.r_offset);
    const auto write = [&](auto value) {
      const uint64_t size = sections_[section].sh_size;
      require(size >= sizeof value && relocation.r_offset <= size - sizeof value,
              "a reference outside its section");
      std::memcpy(image_ + places_[section] + relocation.r_offset, &value, sizeof value);
    };
    switch (ELF64_R_TYPE(relocation.r_info)) {
      case R_X86_64_64: return write(absolute);
      case R_X86_64_PC64: return write(relative);
      case R_X86_64_PC32:
      case R_X86_64_PLT32: return write(static_cast<uint32_t>(relative));
      case R_X86_64_GOTPCREL:
      case R_X86_64_GOTPCRELX:
      case R_X86_64_REX_GOTPCRELX:
        require(isImport(symbols_[symbol]), "an indirect reference to itself");
        return write(static_cast<uint32_t>(relative + offsetof(Stub, address)));
      default: require(false, "an unknown kind of reference");
    }
  }

  std::span<const std::byte> object_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Sym> symbols_;
  std::span<const std::byte> names_;

  // The image holds the sections, and then a stub for each import.
  std::vector<size_t> places_;  ///< Parallel to the sections.
  size_t stubs_ = 0;
  size_t size_ = 0;
  std::byte* image_ = nullptr;
  std::vector<std::byte*> addresses_;  ///< Parallel to the symbols.
};

}  // namespace

Routine loadObject(std::span<const std::byte> object) { return Loader(object).load(); }

Routine makeJump(const void* const* target) {
  // No calling convention passes anything in r11.
  std::array<uint8_t, 13> code = {0x49, 0xBB, 0,   0, 0, 0, 0, 0, 0, 0,  // movabs $target, %r11
                                  0x41, 0xFF, 0x23};                     // jmp *(%r11)
  std::memcpy(&code[2], static_cast<const void*>(&target), sizeof target);
  std::shared_ptr<void> pages = mapPages(code.size());
  std::memcpy(pages.get(), code.data(), code.size());
  makeExecutable(pages.get(), code.size());
  return Routine(std::move(pages));
}

}  // namespace weft::cpu::jit
