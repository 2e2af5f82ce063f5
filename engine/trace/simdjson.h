// simdjson, set up as its library was built.
#pragma once

#define SIMDJSON_THREADS_ENABLED 1
// Its checks for misuse also fire on malformed input, which is no misuse here. It drops them only with NDEBUG.
#pragma push_macro("NDEBUG")
#undef NDEBUG
#define NDEBUG
#include <simdjson.h>
#pragma pop_macro("NDEBUG")
