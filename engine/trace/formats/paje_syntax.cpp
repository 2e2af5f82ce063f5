#include "trace/formats/paje_syntax.h"

#include "core/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::trace::paje {
namespace {

struct EventKind {
    std::string_view name;
    std::vector<Field> needs;
};

/// In the order of Event.
const EventKind eventKinds[] = {
    {"pajedefinecontainertype", {Field::Name}},
    {"pajedefinestatetype", {Field::Name}},
    {"pajedefineeventtype", {Field::Name}},
    {"pajedefinevariabletype", {Field::Name}},
    {"pajedefinelinktype", {Field::Name}},
    {"pajedefineentityvalue", {Field::Type, Field::Name}},
    {"pajecreatecontainer", {Field::Time, Field::Name}},
    {"pajedestroycontainer", {Field::Time, Field::Name}},
    {"pajesetstate", {Field::Time, Field::Type, Field::Container, Field::Value}},
    {"pajepushstate", {Field::Time, Field::Type, Field::Container, Field::Value}},
    {"pajepopstate", {Field::Time, Field::Type, Field::Container}},
    {"pajeresetstate", {Field::Time, Field::Type, Field::Container}},
    {"pajenewevent", {Field::Time, Field::Type, Field::Container, Field::Value}},
    {"pajesetvariable", {Field::Time, Field::Type, Field::Container, Field::Value}},
    {"pajeaddvariable", {Field::Time, Field::Type, Field::Container, Field::Value}},
    {"pajesubvariable", {Field::Time, Field::Type, Field::Container, Field::Value}},
    {"pajestartlink", {Field::Time, Field::Type, Field::FarContainer, Field::Key}},
    {"pajeendlink", {Field::Time, Field::Type, Field::FarContainer, Field::Key}},
};

/// Today's names come first, in the order of Field. The rest are older ones.
constexpr std::pair<std::string_view, Field> fieldNames[] = {
    {"time", Field::Time},
    {"alias", Field::Alias},
    {"type", Field::Type},
    {"name", Field::Name},
    {"container", Field::Container},
    {"value", Field::Value},
    {"key", Field::Key},
    {"startcontainer", Field::FarContainer},
    {"tutticategory", Field::Category},
    {"tuttiarguments", Field::Arguments},
    {"endcontainer", Field::FarContainer},
    {"sourcecontainer", Field::FarContainer},
    {"destcontainer", Field::FarContainer},
    {"containertype", Field::Type},
    {"entitytype", Field::Type},
    {"newname", Field::Name},
    {"newtype", Field::Name},
    {"newcontainertype", Field::Type},
    {"newcontainer", Field::Alias},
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
    if (placeOf(Field::Name) == 0) {
        placeOf(Field::Name) = placeOf(definition.event == Event::DestroyContainer ? Field::Container : Field::Alias);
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
