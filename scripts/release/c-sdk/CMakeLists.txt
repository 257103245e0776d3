cmake_minimum_required(VERSION 3.16)
project(tickchart_example C)

find_package(tickchart CONFIG REQUIRED)

add_executable(host host.c)
target_link_libraries(host PRIVATE tickchart::tickchart)

# Windows looks for a library beside the program.
if(WIN32)
    add_custom_command(TARGET host POST_BUILD
        COMMAND "${CMAKE_COMMAND}" -E copy_if_different "$<TARGET_FILE:tickchart::tickchart>" "$<TARGET_FILE_DIR:host>")
endif()
