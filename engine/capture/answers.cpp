#include "capture/answers.h"

#include "core/hash.h"
#include "core/statistics.h"
#include "kernel/verify/right_answer.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti::capture {
namespace {

std::span<const std::byte> bytesOf(const std::string& text) {
    return std::as_bytes(std::span(text));
}

/// Calls `visit` with each number of the first, and the number at its place in the second.
template <typename Visit>
void forEachPair(ElementType type, const std::string& first, const std::string& second, Visit visit) {
    const std::size_t size = traitsOf(type).size;
    std::array<double, 1024> ones{};
    std::array<double, 1024> others{};
    for (std::size_t start = 0; start < first.size(); start += ones.size() * size) {
        const std::size_t count = std::min(ones.size(), (first.size() - start) / size);
        loadElements(type, &bytesOf(first)[start], std::span(ones).first(count));
        loadElements(type, &bytesOf(second)[start], std::span(others).first(count));
        for (std::size_t place = 0; place < count; ++place) {
            visit(ones[place], others[place]);
        }
    }
}

Tolerance usualToleranceFor(ElementType type, const std::string& right) {
    return toleranceFor({.type = type, .tolerance = traitsOf(type).defaultTolerance},
                        typicalMagnitude(type, bytesOf(right)), 1);
}

/// How many times its usual tolerance the furthest number is off. Integers have none.
double distanceBetween(ElementType type, const std::string& found, const std::string& right) {
    if (!isFloating(type)) {
        return found == right ? 0 : HUGE_VAL;
    }
    const Tolerance usual = usualToleranceFor(type, right);
    double furthest = 0;
    forEachPair(type, found, right, [&](double one, double wanted) {
        if (one != wanted && !(std::isnan(one) && std::isnan(wanted))) {
            const double distance = std::abs(one - wanted) / (usual.absolute + usual.relative * std::abs(wanted));
            furthest = std::isnan(distance) ? HUGE_VAL : std::max(furthest, distance);
        }
    });
    return furthest;
}

class AnswerFinder {
public:
    AnswerFinder(Snapshot& snapshot, Replayer& replayer)
        : snapshot_(snapshot), buffers_(snapshot.buffers), replayer_(replayer), leeway_(buffers_.size()) {}

    std::vector<std::string> find() && {
        compareReplays();
        for (std::size_t place = 0; place < buffers_.size(); ++place) {
            CapturedBuffer& buffer = buffers_[place];
            if (buffer.changed() || leeway_[place] > 0) {
                buffer.access = Access::ReadWrite;
            }
            if (buffer.isUsed && buffer.hasAnswer && buffer.pointsInto.empty() &&
                (buffer.changed() || buffer.mayBeWritten)) {
                poisonWhatIsWritten(place);
            }
        }
        for (CapturedBuffer& buffer : buffers_) {
            if (buffer.isUsed && buffer.hasAnswer && buffer.access != Access::Read) {
                describeChange(buffer);
            }
        }
        return std::move(notes_);
    }

private:
    /// Bytes that differ from run to run are most often sums of float32.
    static ElementType comparedAs(const CapturedBuffer& buffer) {
        const bool mayBeFloats = buffer.bytes % 4 == 0 && buffer.pointsInto.empty() &&
                                 std::ranges::all_of(buffer.entries, [](std::size_t entry) { return entry % 4 == 0; });
        return buffer.type.value_or(mayBeFloats ? ElementType::Float32 : ElementType::UInt8);
    }

    /// Twice, and twice more if either differs from the program's launch.
    void compareReplays() {
        struct Differences {
            std::set<std::string> hashes;
            std::size_t count = 0;
            double furthest = 0;
        };
        std::map<std::size_t, Differences> seen;
        std::size_t runs = 0;
        for (; runs < (seen.empty() ? 2 : 4); ++runs) {
            const Replay replay = replayer_.run();
            if (!replay.failure.empty()) {
                throw notReproduced("it fails: " + replay.failure);
            }
            for (const auto& [place, file] : replay.differing) {
                const std::string found = readData(file);
                Differences& own = seen[place];
                own.hashes.insert(contentHash(found));
                ++own.count;
                own.furthest = std::max(
                    own.furthest, distanceBetween(comparedAs(buffers_[place]), found, readData(buffers_[place].after)));
            }
        }
        for (const auto& [place, own] : seen) {
            if (own.count == runs && own.hashes.size() == 1 && (own.furthest > 1 || !buffers_[place].type)) {
                throw notReproduced(fmt::format("it leaves other contents in {}", buffers_[place].name));
            }
            allowFor(place, own.furthest);
        }
        if (seen.empty()) {
            notes_.emplace_back("Two replays gave the program's outputs bit for bit.");
        }
    }

    static Error notReproduced(const std::string& how) {
        return Error::failure(fmt::format(
            "replayed on what was captured, the program's kernel does not do what it did in the program: {}\nIt may "
            "use "
            "something that cannot be captured, such as a texture, the clock, unregistered host memory or another "
            "running kernel",
            how));
    }

    /// A few replays do not show the largest difference that there can be.
    void allowFor(std::size_t place, double distance) {
        constexpr double margin = 4;
        constexpr double widestRelative = 0.1;
        CapturedBuffer& buffer = buffers_[place];
        const ElementType type = comparedAs(buffer);
        const double factor = leeway_[place] = std::max(margin * distance, 1.0);
        if (factor > 1 && !(factor * traitsOf(type).defaultTolerance.relative <= widestRelative)) {
            buffer.hasAnswer = false;
            notes_.push_back(fmt::format("{} differs widely from run to run, so it cannot be verified.", buffer.name));
            return;
        }
        if (!buffer.type) {
            buffer.type = type;
            notes_.push_back(fmt::format("{} is taken to hold float32; correct its type in the project if it does not.",
                                         buffer.name));
        }
        if (factor > 1) {
            const Tolerance usual = usualToleranceFor(type, readData(buffer.after));
            buffer.tolerance = Tolerance{factor * usual.absolute, factor * usual.relative};
        }
        notes_.push_back(fmt::format("{} differs from run to run, {}.", buffer.name,
                                     factor > 1 ? fmt::format("so its tolerance is {:.2g} times the usual", factor)
                                                : "but within the usual tolerance"));
    }

    bool isRight(std::size_t place, const std::string& file) const {
        const CapturedBuffer& buffer = buffers_[place];
        return !buffer.hasAnswer || (leeway_[place] > 0 && distanceBetween(buffer.storedType(), readData(file),
                                                                           readData(buffer.after)) <= leeway_[place]);
    }

    Replay replayWith(std::size_t place, const std::string& contents) {
        const Path file = snapshot_.folder / "poisoned";
        saveData(file, contents);
        Replay replay = replayer_.run({{place, file}});
        std::erase_if(replay.differing, [this](const auto& entry) { return isRight(entry.first, entry.second); });
        return replay;
    }

    /// Poisons those elements of the range that the kernel writes, if it then still gives the program's outputs.
    /// Returns how many bytes that is.
    std::size_t tryPoison(std::size_t place, std::string& contents, std::size_t start, std::size_t end,
                          std::byte poison) {
        const std::size_t size = traitsOf(buffers_[place].storedType()).size;
        const std::string element(size, static_cast<char>(poison));
        std::string tried = contents;
        tried.replace(start, end - start, end - start, element.front());
        Replay replay = replayWith(place, tried);
        std::size_t written = end - start;
        if (replay.failure.empty() && replay.differing.size() == 1 && replay.differing.contains(place)) {
            const std::string found = readData(replay.differing.at(place));
            for (std::size_t position = start; position < end; position += size) {
                if (found.compare(position, size, element) == 0) {
                    tried.replace(position, size, contents, position, size);
                    written -= size;
                }
            }
            if (written > 0 && written < end - start) {
                replay = replayWith(place, tried);
            }
        }
        if (!replay.failure.empty() || !replay.differing.empty()) {
            return 0;
        }
        contents = std::move(tried);
        return written;
    }

    /// An output that was right before the launch looks like an input, and a kernel that did nothing would pass.
    void poisonWhatIsWritten(std::size_t place) {
        constexpr std::size_t mostRanges = 16;
        constexpr std::byte finite{0x55}; // Unlike NaN, it does no harm in 0 × C.
        CapturedBuffer& buffer = buffers_[place];
        std::string contents = readData(buffer.before);
        std::vector<std::size_t> borders{0};
        if (!buffer.entries.empty() && buffer.entries.size() <= mostRanges) {
            borders.insert(borders.end(), std::next(buffer.entries.begin()), buffer.entries.end());
        }
        borders.push_back(buffer.bytes);
        std::size_t usually = 0;
        std::size_t otherwise = 0;
        for (std::size_t range = 0; range + 1 < borders.size(); ++range) {
            const auto [start, end] = std::pair(borders[range], borders[range + 1]);
            const std::size_t written =
                buffer.type ? tryPoison(place, contents, start, end, poisonOf(*buffer.type)) : 0;
            usually += written;
            if (written == 0 && (!buffer.type || isFloating(*buffer.type))) {
                otherwise += tryPoison(place, contents, start, end, finite);
            }
        }
        if (usually + otherwise == 0) {
            return;
        }
        if (!buffer.changed()) {
            notes_.push_back(fmt::format(
                "{} was right before the launch already. A replay with poison in it showed that it is an output.",
                buffer.name));
        }
        buffer.access = usually == buffer.bytes ? Access::Write : Access::ReadWrite;
        poisoned_[place] = snapshot_.folder / fmt::format("buffer-{}.poisoned", place);
        saveData(poisoned_[place], contents);
    }

    /// What the program's kernel does is meant, however little of a buffer it changes. But a change must show.
    void describeChange(CapturedBuffer& buffer) {
        constexpr std::size_t mostSampled = 1 << 16;
        if (const auto poisoned = poisoned_.find(&buffer - buffers_.data()); poisoned != poisoned_.end()) {
            buffer.before = poisoned->second;
        }
        const ElementType type = buffer.storedType();
        const std::size_t length = buffer.bytes / traitsOf(type).size;
        const std::string after = readData(buffer.after);
        const Tolerance usual = usualToleranceFor(type, after);
        std::size_t changed = 0;
        std::size_t notFinite = 0;
        std::vector<double> changes; // In multiples of the tolerance.
        forEachPair(type, readData(buffer.before), after, [&](double was, double is) {
            notFinite += std::isfinite(is) ? 0 : 1;
            if (was != is && std::isfinite(is) && changed++ % (length / mostSampled + 1) == 0) {
                changes.push_back(std::isfinite(was)
                                      ? std::abs(is - was) / (usual.absolute + usual.relative * std::abs(is))
                                      : HUGE_VAL);
            }
        });
        const auto isInput = [](const CapturedBuffer& one) { return one.isUsed && one.access != Access::Write; };
        const bool onlyClears = after.find_first_not_of('\0') == after.npos && std::ranges::none_of(buffers_, isInput);
        buffer.sparse = onlyClears || (changed > 0 && (20 * changed < length || 2 * notFinite > length));
        constexpr double plainChange = 20;
        if (const double typical = changes.empty() ? HUGE_VAL : percentile(changes, 50);
            type >= ElementType::Float32 && !buffer.tolerance && typical < plainChange) {
            const double relative = std::max(usual.relative * typical / plainChange, 4 * unitRoundoffOfSums(type));
            buffer.tolerance = Tolerance{.relative = relative, .scaled = true};
            notes_.push_back(
                fmt::format("The launch changes {} only slightly, so its tolerance is {:.2g}.", buffer.name, relative));
        }
    }

    Snapshot& snapshot_;
    std::vector<CapturedBuffer>& buffers_;
    Replayer& replayer_;
    std::vector<double> leeway_; ///< How many usual tolerances each buffer may be off. It is 0 where replays agree.
    std::map<std::size_t, Path> poisoned_;
    std::vector<std::string> notes_;
};

} // namespace

std::vector<std::string> findAnswers(Snapshot& snapshot, Replayer& replayer) {
    return AnswerFinder(snapshot, replayer).find();
}

} // namespace tutti::capture
