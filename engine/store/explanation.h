// Why a winner wins, and what to try next. `tutti explain` makes it, and its experiment stores it.
#pragma once

#include "store/result_reader.h"

namespace tutti {

/// The winner with one parameter changed.
struct Neighbour {
    std::string parameter;
    NamedValues configuration; ///< Where the space's conditions demand it, other parameters differ too.
    Status status = Status::Ok;
    double timeLost = 0; ///< As a share of the winner's time. It is negative if the neighbour is the faster.
    bool isTie = false;
    std::string causeKey; ///< These two are empty if no cause stands out.
    std::string cause;
    std::string changes;
};

struct NextStep {
    std::string key; ///< "widen", "bank_conflicts" and so on.
    std::string advice;
    std::string evidence;
    /// If Tutti can take the step by itself: the values to add to this parameter.
    std::string parameter;
    std::vector<Value> moreValues;
};

struct Explanation {
    NamedValues winner;
    std::vector<Fact> figures; ///< Of the winner.
    std::vector<Neighbour> neighbours;
    std::vector<NextStep> nextSteps;
    std::vector<std::string> notes; ///< On what could not be measured.

    /// The stored one, if it is about this winner.
    static std::optional<Explanation> stored(const ResultReader& reader, const Experiment& experiment,
                                             const NamedValues& winner);
    Table neighbourTable() const;
};

Json toJson(const Explanation& explanation);

} // namespace tutti
