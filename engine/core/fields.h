// Lets a struct pass between Tutti's processes. See core/encoding.h.
#pragma once

/// Names all the members of the struct that it stands in. The struct does not compile if one is left out.
#define TUTTI_FIELDS(...)                                                                                              \
    template <typename Archive>                                                                                        \
    void serialize(Archive& archive) {                                                                                 \
        auto& [__VA_ARGS__] = *this;                                                                                   \
        archive(__VA_ARGS__);                                                                                          \
    }
