// The lines of a Paje file: their words, and the header's definitions of what the words mean.
#pragma once

#include "trace/name_map.h"

#include <array>
#include <deque>
#include <optional>
#include <span>
#include <vector>

namespace tutti::trace::paje {

enum class Event {
    DefineContainerType,
    DefineStateType,
    DefineEventType,
    DefineVariableType,
    DefineLinkType,
    DefineEntityValue,
    CreateContainer,
    DestroyContainer,
    SetState,
    PushState,
    PopState,
    ResetState,
    NewEvent,
    SetVariable,
    AddVariable,
    SubVariable,
    StartLink,
    EndLink,
    Unknown,
};

/// Category and Arguments are Tutti's own. Other readers take them for users' fields.
enum class Field { Time, Alias, Type, Name, Container, Value, Key, FarContainer, Category, Arguments, Count };

/// Tutti's writer names its types of streams so, and gives the time that it subtracted in the name of a type.
/// ViTE would warn of a comment.
constexpr std::string_view streamType = "Thread or stream";
constexpr std::string_view originType = "Add to each time, in nanoseconds: ";

struct Definition {
    Event event = Event::Unknown;
    std::string name;
    std::size_t words = 1;                                            ///< With the event's number.
    std::size_t needed = 1;                                           ///< Writers leave out users' fields at the end.
    std::array<std::size_t, static_cast<int>(Field::Count)> places{}; ///< Among the words; 0 if it has none.
    std::vector<std::pair<std::size_t, std::string>> extras;
    std::string fault; ///< Why its events cannot be used.
};

using Words = std::vector<std::string_view>;

/// A word of the file, fit for a message.
std::string cited(std::string_view word);

/// Appends the words between blanks, outside double quotes, up to a comment. False if a quote is left open.
bool split(std::string_view line, Words& words);

class Header {
public:
    /// Takes the words of a line after its '%'. Returns what is wrong with it, if anything.
    std::optional<std::string> read(std::span<const std::string_view> words);
    bool isOpen() const { return open_.has_value(); }
    bool empty() const { return definitions_.size() == 0; }

    const Definition* find(std::string_view number) {
        if (open_) {
            close();
        }
        const Definition** found = definitions_.find(number);
        return found != nullptr ? *found : nullptr;
    }

private:
    void addField(std::string_view name);
    void close();

    std::optional<Definition> open_;
    std::string number_;
    std::deque<Definition> all_; ///< One that is defined again stays, for the lines that were read under it.
    NameMap<const Definition*> definitions_;
};

} // namespace tutti::trace::paje
