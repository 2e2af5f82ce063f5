add_executable(tutti-plugin main.cpp)
target_link_libraries(tutti-plugin PRIVATE Qt6::Core)
