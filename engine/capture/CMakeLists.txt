tutti_engine_library(capture USES tune EXCEPT probe)
target_sources(tutti_capture PRIVATE probe/launch_pattern.cpp)

# The modules that a Python program is given travel inside Tutti.
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/app/python/tutti/_[a-z]*.py)
tutti_embed_modules(tutti_capture package_modules.text ${modules})

add_subdirectory(probe)
add_dependencies(tutti_capture tutti_probe)
