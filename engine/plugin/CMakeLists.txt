tutti_engine_library(plugin USES core SOURCES builder.cpp description.cpp iris_policy.cpp library.cpp loading.cpp policy_text.cpp)
