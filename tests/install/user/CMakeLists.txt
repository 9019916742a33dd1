# Someone's own project, in C++. It takes bale from an installation, or with -DFROM_GIT=URL through FetchContent.
cmake_minimum_required(VERSION 3.20)
project(user CXX)

if(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(bale GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(bale)
else()
  find_package(bale 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(user main.cpp)
target_compile_options(user PRIVATE -Wall -Wextra -Wpedantic -Werror)
if(COMPONENTS)
  target_link_libraries(user PRIVATE bale::static)
else()
  target_link_libraries(user PRIVATE bale::bale)
endif()
