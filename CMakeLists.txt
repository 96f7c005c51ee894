cmake_minimum_required(VERSION 3.25)
project(winnow VERSION 0.1.0 LANGUAGES CXX)

option(WINNOW_TESTS "Build the tests and the benchmark" OFF)
option(WINNOW_WERROR "Treat warnings as errors" OFF)
option(WINNOW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# A request passes through every layer, so inlining across them matters.
include(CheckIPOSupported)
check_ipo_supported(RESULT lto_supported)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ${lto_supported})
# GCC's default budget for inlining runs out before it reaches the busiest handlers.
add_compile_options($<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:--param=inline-unit-growth=200>)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wnon-virtual-dtor -Wno-missing-field-initializers)
if(WINNOW_WERROR)
  add_compile_options(-Werror)
endif()
if(WINNOW_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

# Each layer is a folder of src/ and include/winnow/, and uses only the layers before it.
set(layers base memory containers values keyspace eviction resp config engine commands server)

set(previous fmt::fmt)
foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(winnow_${layer} STATIC ${sources})
  target_link_libraries(winnow_${layer} PUBLIC ${previous})
  set(previous winnow_${layer})
endforeach()
target_include_directories(winnow_base PUBLIC include)
target_compile_definitions(winnow_base PUBLIC WINNOW_VERSION="${PROJECT_VERSION}")
target_link_libraries(winnow_base PRIVATE spdlog::spdlog)
target_link_libraries(winnow_server PUBLIC Threads::Threads)

add_executable(winnow-server src/server/main.cpp)
target_link_libraries(winnow-server PRIVATE winnow_server)

if(WINNOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
