tutti_engine_library(python USES core device)

# The helper's modules travel inside the program, as a list of names and texts.
file(GLOB modules CONFIGURE_DEPENDS tutti_helper/*.py)
set(entries "")
foreach(module IN LISTS modules)
    cmake_path(GET module FILENAME name)
    tutti_embed(tutti_python ${module} ${name}.text)
    string(APPEND entries "{\"${name}\",\n#include \"${name}.text\"\n},\n")
endforeach()
file(CONFIGURE OUTPUT embedded/helper_modules.text CONTENT "@entries@" @ONLY)
