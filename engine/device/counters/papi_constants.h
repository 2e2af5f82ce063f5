// What Tutti takes from papi.h, which it builds without. The tests compare these with the header.
#pragma once

namespace tutti::papi {

constexpr int noEventSet = -1;
constexpr int inheritOption = 28;
constexpr int inheritAll = 1;
constexpr int noPermission = -15;

struct Inheritance {
    int eventSet;
    int inherit;
};

} // namespace tutti::papi
