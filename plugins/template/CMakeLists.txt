# cmake -B build -DCMAKE_PREFIX_PATH=WHERE_TUTTI_IS && cmake --build build
# Add -DTUTTI_PLUGIN_QT=OFF for a plain module, which also loads where there is no Qt.
cmake_minimum_required(VERSION 3.20)
project(MyPolicy LANGUAGES CXX)

set(POLICY my_policy.cpp CACHE STRING "The policy's source")
find_package(Tutti REQUIRED)
tutti_add_policy(policy "${POLICY}")
