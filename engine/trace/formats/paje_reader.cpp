// Reads Paje, in one pass. An event that names what is defined only later waits until the end.
#include "core/run_control.h"
#include "core/text.h"
#include "trace/building/builder.h"
#include "trace/formats/paje_lines.h"
#include "trace/formats/read_ahead.h"

#include <charconv>
#include <list>
#include <set>
#include <unordered_map>

namespace tutti::trace {
namespace {

using namespace paje;

/// Things that events name by their alias or, failing that, by their name.
template <typename T>
class Directory {
public:
    T& add(std::string_view alias, std::string_view name, T thing) {
        T& added = all_.emplace_back(std::move(thing));
        aliases_.set(alias.empty() ? name : alias, &added);
        names_.set(name, &added);
        return added;
    }

    T* find(std::string_view word) {
        T** found = aliases_.find(word);
        if (found == nullptr) {
            found = names_.find(word);
        }
        return found != nullptr ? *found : nullptr;
    }

private:
    std::deque<T> all_;
    NameMap<T*> aliases_;
    NameMap<T*> names_;
};

struct Type {
    std::string name;
    NameMap<LabelId> values;
    /// The ends of links that await their other end, by key. All of one key are starts, or all are ends.
    struct Waiting {
        bool starts = false;
        std::size_t taken = 0;
        std::vector<Link> halves;
    };
    std::unordered_map<std::string, Waiting> links;
};

struct Container {
    TrackId track = Trace::root;
    std::map<const Type*, StateLog*> states;
    std::map<const Type*, TraceBuilder::Series*> variables;
};

std::string percentDecoded(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned char byte = text[i];
        if (byte == '%' && i + 2 < text.size()) {
            std::from_chars(&text[i + 1], &text[i + 1] + 2, byte, 16);
            i += 2;
        }
        plain += static_cast<char>(byte);
    }
    return plain;
}

class PajeReader {
public:
    explicit PajeReader(Input& input) : input_(input), builder_("Paje", input.path(), TraceBuilder::Places::Lines) {
        for (const char* root : {"0", "/"}) {
            containers_.add(root, root, {});
        }
    }

    Trace read() && {
        readAhead<Batch>([this](Batch& batch) { return lines_.next(batch); },
                         [this](const Batch& batch) {
                             for (const Line& line : batch.lines) {
                                 take(line, std::span(batch.words).subspan(line.firstWord, line.wordCount));
                             }
                         });
        if (lines_.header().empty()) {
            throw Error::badInput("it is not a trace: it has no whole %EventDef");
        }
        if (input_.damaged() || lines_.header().isOpen()) {
            builder_.markTruncated(input_.damaged() ? "its gzip data is damaged or cut short"
                                                    : "it stops in its header",
                                   lines_.lastNumber());
        }
        readPostponed();
        Trace trace = std::move(builder_).finish(input_.options().stop);
        trace.pajeUnit = lines_.unit();
        return trace;
    }

private:
    /// Why an event cannot be used, and whether a later definition could mend that.
    struct Fault {
        std::string cause;
        bool undefined = false;
    };
    using Outcome = std::optional<Fault>;

    struct Postponed {
        Line line;
        std::vector<std::string> words;
    };

    void take(const Line& line, std::span<const std::string_view> words) {
        if (line.definition == nullptr) {
            return reject(line, words[0]);
        }
        if (const Outcome fault = interpret(line, words); fault && fault->undefined) {
            postponed_.push_back({line, {words.begin(), words.end()}});
        } else if (fault) {
            reject(line, fault->cause);
        }
    }

    void reject(const Line& line, std::string_view cause) {
        if (line.unfinished) {
            builder_.markTruncated("its last line stops in the middle of an event", static_cast<int>(line.number));
        } else {
            builder_.skip(line.number, cause);
        }
    }

    /// Containers come first, and a child may precede its parent.
    void readPostponed() {
        const auto retry = [this](const Postponed& entry) {
            throwIfStopped(input_.options().stop);
            return interpret(entry.line, Words(entry.words.begin(), entry.words.end()));
        };
        const auto defines = [](const Postponed& entry) {
            return entry.line.definition->event <= Event::CreateContainer;
        };
        for (std::size_t round = 0; round < TraceBuilder::deepestTrack; ++round) {
            if (std::erase_if(postponed_, [&](const Postponed& entry) { return defines(entry) && !retry(entry); }) ==
                0) {
                break;
            }
        }
        for (const Postponed& entry : postponed_) {
            if (const Outcome fault = retry(entry)) {
                reject(entry.line, fault->cause);
            }
        }
    }

    Outcome interpret(const Line& line, std::span<const std::string_view> words) {
        definition_ = line.definition;
        line_ = line.number;
        words_ = words;
        return definition_->event <= Event::DefineEntityValue ? define() : happen(line.time + origin_);
    }

    std::string_view field(Field which) const {
        const std::size_t place = definition_->places[static_cast<int>(which)];
        return place > 0 && place < words_.size() ? words_[place] : std::string_view();
    }

    Fault undefined(const char* what, Field which) const {
        return {fmt::format("there is no {} {}", what, cited(field(which))), true};
    }

    Outcome define() {
        const std::string_view name = field(Field::Name);
        if (definition_->event != Event::DefineEntityValue) {
            types_.add(field(Field::Alias), name, {std::string(name)});
            if (definition_->event == Event::DefineContainerType && name.starts_with(originType)) {
                origin_ = parseTime(name.substr(originType.size()), Unit::Nanosecond).value_or(0);
            }
            return std::nullopt;
        }
        Type* type = types_.find(field(Field::Type));
        if (type == nullptr) {
            return undefined("type", Field::Type);
        }
        const LabelId id = valueOf(*type, field(Field::Alias).empty() ? name : field(Field::Alias));
        builder_.labelAt(id).name = name;
        if (definition_->places[static_cast<int>(Field::Category)] > 0) {
            builder_.labelAt(id).category = field(Field::Category);
        }
        return std::nullopt;
    }

    LabelId valueOf(Type& type, std::string_view word) {
        return type.values.get(word, [&] { return builder_.addLabel(word, type.name); });
    }

    Outcome happen(Time time) {
        if (std::abs(time) > farthestTime) {
            return Fault{"its time is not within 127 years of 0"};
        }
        Outcome fault = definition_->event <= Event::DestroyContainer ? changeTree(time) : changeEntity(time);
        if (!fault) {
            builder_.reach(time);
        }
        return fault;
    }

    Outcome changeTree(Time time) {
        const bool creates = definition_->event == Event::CreateContainer;
        const Field named = creates ? Field::Container : Field::Name;
        Container* container = containers_.find(creates && field(named).empty() ? "0" : field(named));
        if (container == nullptr) {
            return undefined("container", named);
        }
        if (creates) {
            const Type* type = types_.find(field(Field::Type));
            const bool isStream = type != nullptr && type->name.starts_with(streamType);
            const TrackId track = builder_.addTrack(container->track, std::string(field(Field::Name)), isStream);
            byTrack_.resize(track + 1);
            byTrack_[track] = &containers_.add(field(Field::Alias), field(Field::Name), {track});
        } else {
            destroy(*container, time);
        }
        return std::nullopt;
    }

    /// Its children go with it.
    void destroy(Container& container, Time time) {
        for (const auto& [type, states] : std::exchange(container.states, {})) {
            states->reset(time);
        }
        if (destroyed_.insert(container.track).second) {
            for (const TrackId child : builder_.track(container.track).children) {
                destroy(*byTrack_[child], time);
            }
        }
    }

    Outcome changeEntity(Time time) {
        const Event event = definition_->event;
        const Field named = event >= Event::StartLink ? Field::FarContainer : Field::Container;
        Type* type = types_.find(field(Field::Type));
        Container* container = containers_.find(field(named));
        if (type == nullptr || container == nullptr) {
            return type == nullptr ? undefined("type", Field::Type) : undefined("container", named);
        }
        if (event <= Event::ResetState) {
            changeState(*container, *type, time);
        } else if (event == Event::NewEvent) {
            builder_.addInstant(container->track, time, valueOf(*type, field(Field::Value)), details());
        } else if (event <= Event::SubVariable) {
            return changeVariable(*container, *type, time);
        } else {
            joinLink(*type, {time, container->track});
        }
        return std::nullopt;
    }

    void changeState(Container& container, Type& type, Time time) {
        StateLog*& states = container.states[&type];
        if (states == nullptr) {
            states = &builder_.group(container.track, type.name).states;
        }
        switch (definition_->event) {
        case Event::SetState:
            return states->set(time, valueOf(type, field(Field::Value)), details());
        case Event::PushState:
            return states->push(time, valueOf(type, field(Field::Value)), details());
        case Event::PopState:
            return states->pop(time, line_, details());
        default:
            return states->reset(time);
        }
    }

    Outcome changeVariable(Container& container, const Type& type, Time time) {
        const std::optional<double> value = parseNumber(field(Field::Value));
        if (!value) {
            return Fault{fmt::format("{} is not a number", cited(field(Field::Value)))};
        }
        TraceBuilder::Series*& series = container.variables[&type];
        if (series == nullptr) {
            series = &builder_.series(container.track, type.name);
        }
        if (definition_->event == Event::SetVariable) {
            series->set(time, *value);
        } else {
            series->add(time, definition_->event == Event::AddVariable ? *value : -*value);
        }
        return std::nullopt;
    }

    void joinLink(Type& type, const Link::End& end) {
        const bool starts = definition_->event == Event::StartLink;
        const auto entry = type.links.try_emplace(std::string(field(Field::Key)), Type::Waiting{starts}).first;
        Type::Waiting& waiting = entry->second;
        if (waiting.starts == starts) {
            waiting.halves.push_back({end, end, valueOf(type, field(Field::Value))});
            return;
        }
        Link link = waiting.halves[waiting.taken++];
        (starts ? link.from : link.to) = end;
        builder_.addLink(link, {.source = AtBorder::Ending});
        if (waiting.taken == waiting.halves.size()) {
            type.links.erase(entry);
        }
    }

    DetailsId details() {
        if (const std::string_view own = field(Field::Arguments); !own.empty()) {
            return builder_.details().add(percentDecoded(own));
        }
        std::string object;
        for (const auto& [place, name] : definition_->extras) {
            if (place < words_.size()) {
                object +=
                    fmt::format("{}{}:{}", object.empty() ? '{' : ',', jsonString(name), jsonString(words_[place]));
            }
        }
        return object.empty() ? 0 : builder_.details().add(object + '}');
    }

    Input& input_;
    Lines lines_{input_};
    TraceBuilder builder_;
    Directory<Type> types_;
    Directory<Container> containers_;
    std::vector<Container*> byTrack_;
    std::set<TrackId> destroyed_;
    std::list<Postponed> postponed_;
    Time origin_ = 0;

    // Of the line in hand.
    std::uint32_t line_ = 0;
    std::span<const std::string_view> words_;
    const Definition* definition_ = nullptr;
};

} // namespace

bool isPaje(const FileStart& start) {
    std::string_view rest = start.text;
    for (std::size_t at = 0; (at = rest.find('%')) != rest.npos; rest.remove_prefix(at + 1)) {
        const std::size_t before = at == 0 ? rest.npos : rest.find_last_not_of(" \t", at - 1);
        const bool startsLine = before == rest.npos ? rest.data() == start.text.data() : rest[before] == '\n';
        if (startsLine && lowerCase(trimmed(rest.substr(at + 1, 24))).starts_with("eventdef")) {
            return true;
        }
    }
    return false;
}

Trace readPaje(Input& input) {
    return PajeReader(input).read();
}

} // namespace tutti::trace
