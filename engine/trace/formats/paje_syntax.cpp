#include "trace/formats/paje_syntax.h"

#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::trace::paje {
namespace {

using enum Field;

struct EventKind {
    std::string_view name;
    std::vector<Field> needs;
};

/// In the order of Event.
const EventKind eventKinds[] = {
    {"pajedefinecontainertype", {Name}},
    {"pajedefinestatetype", {Name}},
    {"pajedefineeventtype", {Name}},
    {"pajedefinevariabletype", {Name}},
    {"pajedefinelinktype", {Name}},
    {"pajedefineentityvalue", {Type, Name}},
    {"pajecreatecontainer", {Time, Name}},
    {"pajedestroycontainer", {Time, Name}},
    {"pajesetstate", {Time, Type, Container, Value}},
    {"pajepushstate", {Time, Type, Container, Value}},
    {"pajepopstate", {Time, Type, Container}},
    {"pajeresetstate", {Time, Type, Container}},
    {"pajenewevent", {Time, Type, Container, Value}},
    {"pajesetvariable", {Time, Type, Container, Value}},
    {"pajeaddvariable", {Time, Type, Container, Value}},
    {"pajesubvariable", {Time, Type, Container, Value}},
    {"pajestartlink", {Time, Type, FarContainer, Key}},
    {"pajeendlink", {Time, Type, FarContainer, Key}},
};

/// Today's names come first, in the order of Field. The rest are older ones.
constexpr std::pair<std::string_view, Field> fieldNames[] = {
    {"time", Time},
    {"alias", Alias},
    {"type", Type},
    {"name", Name},
    {"container", Container},
    {"value", Value},
    {"key", Key},
    {"startcontainer", FarContainer},
    {"tutticategory", Category},
    {"tuttiarguments", Arguments},
    {"endcontainer", FarContainer},
    {"sourcecontainer", FarContainer},
    {"destcontainer", FarContainer},
    {"containertype", Type},
    {"entitytype", Type},
    {"newname", Name},
    {"newtype", Name},
    {"newcontainertype", Type},
    {"newcontainer", Alias},
};

bool isBlank(char c) {
    return static_cast<unsigned char>(c) <= ' ';
}

} // namespace

std::string cited(std::string_view word) {
    return fmt::format("'{}{}'", word.substr(0, 60), word.size() > 60 ? "…" : "");
}

bool split(std::string_view line, Words& words) {
    const char* const end = line.data() + line.size();
    for (const char* at = line.data(); at < end && *at != '#';) {
        if (isBlank(*at)) {
            ++at;
        } else if (*at == '"') {
            const char* close = std::find(at + 1, end, '"');
            if (close == end) {
                return false;
            }
            words.emplace_back(at + 1, close);
            at = close + 1;
        } else {
            const char* first = at;
            while (++at < end && !isBlank(*at)) {
            }
            words.emplace_back(first, at);
        }
    }
    return true;
}

std::optional<std::string> Header::read(std::span<const std::string_view> words) {
    const std::string first = words.empty() ? "" : lowerCase(std::string(words[0]));
    if (first == "eventdef") {
        close();
        if (words.size() < 3) {
            return "%EventDef needs the event's name and its number";
        }
        const auto* kind = std::ranges::find(eventKinds, lowerCase(std::string(words[1])), &EventKind::name);
        open_ = {static_cast<Event>(kind - eventKinds), std::string(words[1])};
        number_ = words[2];
    } else if (first == "endeventdef") {
        close();
    } else if (open_ && !words.empty()) {
        addField(words[0]);
    }
    return std::nullopt;
}

void Header::addField(std::string_view name) {
    const std::size_t place = open_->words++;
    const auto* known = std::ranges::find(fieldNames, lowerCase(std::string(name)), [](auto& f) { return f.first; });
    if (known != std::end(fieldNames) && open_->places[static_cast<int>(known->second)] == 0) {
        open_->places[static_cast<int>(known->second)] = place;
    } else {
        open_->extras.emplace_back(place, name);
    }
}

void Header::close() {
    if (!open_) {
        return;
    }
    Definition& definition = *open_;
    const auto placeOf = [&](Field field) -> std::size_t& { return definition.places[static_cast<int>(field)]; };
    if (placeOf(Name) == 0) {
        placeOf(Name) = placeOf(definition.event == Event::DestroyContainer ? Container : Alias);
    }
    if (definition.event == Event::Unknown) {
        definition.fault = fmt::format("Paje has no event {}", cited(definition.name));
    } else {
        for (const Field field : eventKinds[static_cast<int>(definition.event)].needs) {
            definition.needed = std::max(definition.needed, placeOf(field) + 1);
            if (placeOf(field) == 0) {
                definition.fault = fmt::format("the header gives {} no field for its {}", definition.name,
                                               fieldNames[static_cast<int>(field)].first);
            }
        }
    }
    definitions_.set(number_, &all_.emplace_back(std::move(definition)));
    open_.reset();
}

} // namespace tutti::trace::paje
