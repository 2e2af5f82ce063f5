#include "trace/formats/paje_lines.h"

#include "core/text.h"

namespace tutti::trace::paje {

namespace {

/// Paje does not state a unit. StarPU writes milliseconds, and is known by its types. Tutti keeps those when it
/// converts such a trace, and writes seconds.
Unit usualUnitOf(std::string_view start) {
    const auto has = [start](std::string_view word) { return start.find(word) != start.npos; };
    const bool starPu = has("\"Worker State\"") || (has("\"Thread State\"") && has("\"Memory Node\""));
    return starPu && !has("TuttiCategory") ? Unit::Millisecond : Unit::Second;
}

} // namespace

Lines::Lines(Input& input) : input_(input), unit_(input.options().pajeUnit.value_or(usualUnitOf(input.start()))) {}

bool Lines::next(Batch& batch) {
    if (ended_) {
        return false;
    }
    batch.lines.clear();
    batch.words.clear();
    batch.causes.clear();
    batch.text = unread_;
    for (bool whole = false; !whole && !ended_;) { // A long line grows in one batch, and is not copied to the others.
        const std::size_t before = batch.text.size();
        input_.limitEvent(sinceEvent_ + before, lastNumber());
        ended_ = !input_.readInto(batch.text, mebibyte / 16);
        whole = batch.text.find('\n', before) != batch.text.npos;
    }
    std::string_view rest = batch.text;
    for (std::size_t end = 0; (end = rest.find('\n')) != rest.npos; rest.remove_prefix(end + 1)) {
        add(batch, rest.substr(0, end));
    }
    if (ended_ && !input_.damaged()) {
        add(batch, rest);
    }
    unread_ = rest;
    input_.limitEvent(sinceEvent_ + unread_.size(), lastNumber());
    return true;
}

void Lines::add(Batch& batch, std::string_view text) {
    Line line{.number = ++number_, .firstWord = static_cast<std::uint32_t>(batch.words.size()), .unfinished = ended_};
    sinceEvent_ += text.size() + 1;
    const std::size_t first = std::min(text.find_first_not_of(" \t"), text.size());
    const bool inHeader = text.substr(first).starts_with('%');
    const bool whole = split(text.substr(inHeader ? first + 1 : first), batch.words);
    const auto words = std::span(batch.words).subspan(line.firstWord);
    if (whole && words.empty()) {
        return;
    }
    std::optional<std::string> fault = !whole     ? "a quotation mark is not closed"
                                       : inHeader ? header_.read(words)
                                                  : recognise(line, words);
    if (fault) {
        line.definition = nullptr;
        batch.words.resize(line.firstWord);
        batch.words.emplace_back(batch.causes.emplace_back(std::move(*fault)));
    } else if (inHeader) {
        return;
    } else {
        sinceEvent_ = 0;
    }
    line.wordCount = batch.words.size() - line.firstWord;
    batch.lines.push_back(line);
}

std::optional<std::string> Lines::recognise(Line& line, std::span<const std::string_view> words) {
    const Definition* definition = line.definition = header_.find(words[0]);
    if (definition == nullptr) {
        return fmt::format("the header defines no event {}", cited(words[0]));
    }
    if (!definition->fault.empty()) {
        return definition->fault;
    }
    if (words.size() < definition->needed) {
        return fmt::format("{} needs {}, but has {}", definition->name, counted(definition->words - 1, "field"),
                           words.size() - 1);
    }
    if (definition->event >= Event::CreateContainer) {
        const std::string_view text = words[definition->places[static_cast<int>(Field::Time)]];
        const std::optional<Time> time = parseTime(text, unit_);
        if (!time) {
            return fmt::format("{} is not a time within 127 years of 0", cited(text));
        }
        line.time = *time;
    }
    return std::nullopt;
}

} // namespace tutti::trace::paje
