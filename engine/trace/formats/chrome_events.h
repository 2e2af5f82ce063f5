// Cuts a Chrome JSON file into batches of events, and parses their fields. A broken event costs only itself.
#pragma once

#include "trace/formats/streams.h"

#include <deque>

namespace tutti::trace {

/// Strings and numbers alike are text, since writers disagree on which is which.
struct ChromeEvent {
    std::string_view name;
    std::string_view category;
    std::string_view process;
    std::string_view thread;
    std::string_view id; ///< Or "bind_id", or the value in "id2".
    std::string_view scope;
    std::string_view arguments;
    std::optional<Time> time;
    std::optional<Time> length;
    const char* fault = nullptr;
    std::uint32_t offset = 0; ///< In its batch's text.
    char phase = 0;           ///< 0 for "{}".
    bool bindsToEnclosing = false;
    bool flowsIn = false;
    bool flowsOut = false;
};

struct ChromeBatch {
    Location locate(const ChromeEvent& event) const;

    std::vector<ChromeEvent> events;
    std::string text;
    std::deque<std::string> unescaped;
    Location start; ///< Of the text.
};

class ChromeEvents {
public:
    /// Reads up to the array of events, or refuses the file.
    explicit ChromeEvents(Input& input);
    ChromeEvents(const ChromeEvents&) = delete;
    ChromeEvents& operator=(const ChromeEvents&) = delete;
    ~ChromeEvents();

    /// Replaces the batch's events. False once there are no more.
    bool next(ChromeBatch& batch);
    /// Afterwards: what the members round the array say of the process.
    const Origin& origin() const { return origin_; }
    /// Afterwards: how the file stops short, if it does.
    const std::optional<Warning>& cut() const { return cut_; }

private:
    struct Parser;

    void findEvents();
    void readMembersAfterEvents();
    void noteMember(std::string_view key, std::string_view value);
    /// Skips blanks and `marks`, and gives the length of the value that follows, or 0 at the end of the file.
    std::size_t nextValue(std::string_view marks, bool onlyItsStart = false);
    void drop(std::size_t size);
    /// Each returns how much of the batch's text it has used.
    std::size_t parseAtOnce(ChromeBatch& batch, std::size_t size);
    std::size_t parseOneByOne(ChromeBatch& batch, std::string_view text, bool atEnd);

    Input& input_;
    std::unique_ptr<Parser> parser_;
    std::string unread_;
    std::size_t dropped_ = 0; ///< Of `unread_`, while looking for the events.
    Location place_{{}, 1, 1};
    std::size_t sinceEvent_ = 0;
    bool hasBrackets_ = true;
    bool recovering_ = false; ///< What follows may be more of a broken event.
    bool ended_ = false;
    std::optional<Warning> cut_;
    Origin origin_;
};

} // namespace tutti::trace
