cmake_minimum_required(VERSION 4.4)
project(winnow VERSION 0.1.0 LANGUAGES CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Winnow needs GCC 16, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(WINNOW_TESTS "Build the tests and the benchmark" OFF)
option(WINNOW_WERROR "Treat warnings as errors" OFF)
option(WINNOW_FUZZ "Build the fuzzer too, which needs Clang" OFF)
set(WINNOW_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")
# Most of a build is reading headers, so this halves it.
option(CMAKE_UNITY_BUILD "Compile a library's sources in a few large batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and scanning for them would turn the unity build off.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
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
  add_link_options(-Werror)
endif()
if(WINNOW_SANITIZE)
  add_compile_options(-fsanitize=${WINNOW_SANITIZE} -fno-sanitize-recover=all -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${WINNOW_SANITIZE})
endif()

find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rdb REQUIRED IMPORTED_TARGET liblzf libisal)
pkg_check_modules(http REQUIRED IMPORTED_TARGET libmicrohttpd)
find_path(lua_headers lua.hpp PATH_SUFFIXES lua5.1 REQUIRED)
# The C++ build, whose errors run destructors. Linked statically, its many small calls cost less.
find_library(lua NAMES liblua5.1-c++.a lua5.1-c++ REQUIRED)

# Each layer is a folder of src/ and include/winnow/, and uses only the layers before it.
set(layers base memory containers values keyspace eviction resp config persistence engine scripting replication commands server)

set(previous fmt::fmt-header-only)
foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS src/${layer}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(winnow_${layer} STATIC ${sources})
  target_link_libraries(winnow_${layer} PUBLIC ${previous})
  if(WINNOW_FUZZ)
    target_compile_options(winnow_${layer} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  set(previous winnow_${layer})
endforeach()
target_include_directories(winnow_base PUBLIC include)
target_compile_definitions(winnow_base PUBLIC WINNOW_VERSION="${PROJECT_VERSION}")
target_link_libraries(winnow_base PRIVATE $<COMPILE_ONLY:spdlog::spdlog_header_only> OpenSSL::Crypto)
target_link_libraries(winnow_persistence PRIVATE PkgConfig::rdb)
target_include_directories(winnow_scripting SYSTEM PUBLIC ${lua_headers})
target_compile_definitions(winnow_scripting PRIVATE MSGPACK_NO_BOOST)
target_link_libraries(winnow_scripting PUBLIC ${lua})
if(WINNOW_SANITIZE)
  # RapidJSON adds an offset to a null pointer.
  target_compile_options(winnow_scripting PRIVATE -fno-sanitize=pointer-overflow)
endif()
target_link_libraries(winnow_server PUBLIC Threads::Threads OpenSSL::SSL PkgConfig::http stdc++exp)

add_executable(winnow-server src/server/main.cpp)
target_link_libraries(winnow-server PRIVATE winnow_server)
# So that the program runs on systems whose C++ runtime is older than the compiler. Shared builds of fmt and spdlog
# would load a second runtime, which is why they are used as headers.
target_link_options(winnow-server PRIVATE -static-libstdc++ -static-libgcc)
# The runtime's debug information would be most of the file. Names stay, for stack traces.
target_link_options(winnow-server PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)

include(conf/package.cmake)

if(WINNOW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
