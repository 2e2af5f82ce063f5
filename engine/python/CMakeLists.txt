tutti_engine_library(python USES core device)

# The helper's modules travel inside the program.
file(GLOB modules CONFIGURE_DEPENDS tutti_helper/*.py)
tutti_embed_modules(tutti_python helper_modules.text ${modules})
