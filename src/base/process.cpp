#include "winnow/base/process.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <spanstream>

#include "winnow/base/descriptor.h"

namespace winnow {

std::size_t system_page_size() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

std::size_t physical_memory() {
  static const auto pages = static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES));
  return pages * system_page_size();
}

// Opening the file takes longer than the rest of INFO.
std::size_t resident_memory() {
  // Kept open, so that INFO works when descriptors have run out.
  static const Descriptor counts(::open("/proc/self/statm", O_RDONLY | O_CLOEXEC));
  std::array<char, 128> text{};
  std::size_t resident_pages = 0;
  std::size_t mapped_pages = 0;
  if (::pread(counts.get(), text.data(), text.size(), 0) > 0) std::ispanstream(text) >> mapped_pages >> resident_pages;
  return resident_pages * system_page_size();
}

}  // namespace winnow
