#include "collectors/mpi/shim/withdraw.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace weft::mpi {
namespace {

using Address = ElfW(Addr);
using Symbol = ElfW(Sym);

/// One loaded file, through its dynamic section.
class Object {
 public:
  explicit Object(const dl_phdr_info& info)
      : base_(info.dlpi_addr), parts_(info.dlpi_phdr, info.dlpi_phnum) {}

  Address base() const { return base_; }
  bool holds(Address address) const { return part_with(address, PT_LOAD) != nullptr; }

  /// Only for a file that has the older kind of hash table, as the shim is linked to.
  std::span<Symbol> symbols() const {
    return {table<Symbol>(DT_SYMTAB), table<ElfW(Word)>(DT_HASH)[1]};
  }
  const char* name_of(const Symbol& symbol) const {
    return table<char>(DT_STRTAB) + symbol.st_name;
  }

  /// Calls `visit(address)` for each place where the loader has put the address of a weak symbol.
  template <typename Visit>
  void each_weak_reference(Visit visit) const {
    const Symbol* known = table<Symbol>(DT_SYMTAB);
    const std::span all{table<ElfW(Rela)>(DT_RELA), entry(DT_RELASZ) / sizeof(ElfW(Rela))};
    // The relative ones come first, may be millions, and name no symbol.
    for (const auto& relocation : all.subspan(std::min(entry(DT_RELACOUNT), all.size()))) {
      const Symbol& symbol = known[ELF64_R_SYM(relocation.r_info)];
      if (ELF64_ST_BIND(symbol.st_info) == STB_WEAK && symbol.st_shndx == SHN_UNDEF) {
        visit(*reinterpret_cast<Address*>(base_ + relocation.r_offset));
      }
    }
  }

  /// Leaves the page as it was protected, and leaves code alone.
  void clear(Address& word) const {
    const auto address = reinterpret_cast<Address>(&word);
    const auto page_size = static_cast<Address>(::getpagesize());
    const Address page = address / page_size * page_size;
    const ElfW(Phdr)* part = part_with(address, PT_LOAD);
    if (part == nullptr || (part->p_flags & PF_X) != 0) return;
    // The loader protects a page only if the protected part reaches to its end.
    const bool is_read_only =
        (part->p_flags & PF_W) == 0 || part_with(page + page_size - 1, PT_GNU_RELRO) != nullptr;
    auto* start = reinterpret_cast<void*>(page);
    if (is_read_only && ::mprotect(start, page_size, PROT_READ | PROT_WRITE) != 0) return;
    __atomic_store_n(&word, 0, __ATOMIC_RELAXED);
    if (is_read_only) ::mprotect(start, page_size, PROT_READ);
  }

 private:
  const ElfW(Phdr) * part_with(Address address, ElfW(Word) type) const {
    const auto found = std::ranges::find_if(parts_, [&](const auto& part) {
      return part.p_type == type && address - base_ - part.p_vaddr < part.p_memsz;
    });
    return found == parts_.end() ? nullptr : &*found;
  }

  /// 0 if there is none.
  std::size_t entry(ElfW(Sxword) tag) const {
    const auto part = std::ranges::find(parts_, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
    if (part == parts_.end()) return 0;
    auto* found = reinterpret_cast<const ElfW(Dyn)*>(base_ + part->p_vaddr);
    while (found->d_tag != DT_NULL && found->d_tag != tag) ++found;
    return found->d_tag == tag ? found->d_un.d_val : 0;
  }

  /// The loader adds the base to these only where the section can be written.
  template <typename T>
  T* table(ElfW(Sxword) tag) const {
    const Address address = entry(tag);
    return reinterpret_cast<T*>(holds(address) ? address : base_ + address);
  }

  Address base_;
  std::span<const ElfW(Phdr)> parts_;
};

/// The loader is locked meanwhile.
template <typename Visit>
void each_object(Visit visit) {
  const auto pass_on = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
    (*static_cast<Visit*>(data))(*info);
    return 0;
  };
  ::dl_iterate_phdr(pass_on, &visit);
}

}  // namespace

void withdraw_unless_found(void* (*find)(const char*)) {
  dl_phdr_info own{};
  each_object([&](const dl_phdr_info& info) {
    if (Object{info}.holds(reinterpret_cast<Address>(&withdraw_unless_found))) own = info;
  });
  const Object shim{own};
  const std::span<Symbol> symbols = shim.symbols();

  // Look-ups pass over a symbol without a value.
  for (Symbol& symbol : symbols) {
    if (symbol.st_value != 0 && std::strstr(shim.name_of(symbol), "MPI_") != nullptr &&
        find(shim.name_of(symbol)) == nullptr) {
      shim.clear(symbol.st_value);
    }
  }
  // What was loaded before has been given the addresses already.
  each_object([&](const dl_phdr_info& info) {
    const Object object{info};
    object.each_weak_reference([&](Address& target) {
      if (shim.holds(target) &&
          std::ranges::find(symbols, target - shim.base(), &Symbol::st_value) == symbols.end()) {
        object.clear(target);
      }
    });
  });
}

}  // namespace weft::mpi
