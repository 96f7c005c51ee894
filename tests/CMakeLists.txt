find_package(GTest REQUIRED)
find_library(hiredis hiredis REQUIRED)
include(GoogleTest)

# Starts servers and talks to them, for the tests over sockets and for the benchmark.
file(GLOB harness_sources CONFIGURE_DEPENDS harness/*.cpp)
add_library(winnow_harness STATIC ${harness_sources})
target_include_directories(winnow_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(winnow_harness PUBLIC WINNOW_SERVER="$<TARGET_FILE:winnow-server>"
                                                 WINNOW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(winnow_harness PUBLIC winnow_base ${hiredis} Threads::Threads)
add_dependencies(winnow_harness winnow-server)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(winnow-bench ${bench_sources})
target_link_libraries(winnow-bench PRIVATE winnow_harness)
