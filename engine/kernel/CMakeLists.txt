tutti_engine_library(kernel USES worker python space store trace)
tutti_embed(tutti_kernel ${CMAKE_CURRENT_SOURCE_DIR}/verify/compare.inc compare.text)
