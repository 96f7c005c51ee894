#include "winnow/base/process.h"

#include <unistd.h>

#include <fstream>

namespace winnow {

std::size_t system_page_size() { return static_cast<std::size_t>(::sysconf(_SC_PAGESIZE)); }

std::size_t physical_memory() { return static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES)) * system_page_size(); }

std::size_t resident_memory() {
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * system_page_size();
}

}  // namespace winnow
