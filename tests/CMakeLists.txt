find_package(GTest REQUIRED)
find_library(hiredis hiredis REQUIRED)
include(GoogleTest)

# Starts servers and talks to them, for the tests over sockets and for the benchmark.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(winnow_harness STATIC ${harness_sources})
target_include_directories(winnow_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(winnow_harness PUBLIC WINNOW_BUILT_SERVER="$<TARGET_FILE:winnow-server>"
                                                 WINNOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(winnow_harness PUBLIC winnow_base ${hiredis} Threads::Threads OpenSSL::SSL)
add_dependencies(winnow_harness winnow-server)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(winnow-bench ${bench_sources})
target_link_libraries(winnow-bench PRIVATE winnow_harness)

# A server in the test's own thread, and requests to try on it.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(winnow_support STATIC ${support_sources})
target_link_libraries(winnow_support PUBLIC winnow_commands winnow_harness GTest::gmock)

file(GLOB test_sources CONFIGURE_DEPENDS unit/*.cpp engine/*.cpp persistence/*.cpp replication/*.cpp commands/*.cpp server/*.cpp)
add_executable(winnow-tests ${test_sources})
target_link_libraries(winnow-tests PRIVATE winnow_support GTest::gmock_main)
# The tests' own code need not be fast, and GoogleTest's headers are slow to read and to optimise.
set_target_properties(winnow-tests winnow_support PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
target_compile_options(winnow-tests PRIVATE -O0)
# GCC reports an index of -1 that cannot happen inside fmt 9.
target_compile_options(winnow_support PRIVATE -Wno-array-bounds)
gtest_discover_tests(winnow-tests PROPERTIES TIMEOUT 120 DISCOVERY_TIMEOUT 60)

if(WINNOW_FUZZ)
  file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
  add_executable(winnow-fuzz ${fuzz_sources})
  target_link_libraries(winnow-fuzz PRIVATE winnow_support)
  target_link_options(winnow-fuzz PRIVATE -fsanitize=fuzzer)
endif()
