#include "gui/space/space_analysis.h"

namespace tutti {
namespace {

constexpr Effort effortForAKeystroke = 25'000'000;

std::shared_ptr<const Space> read(SpaceRequest request) {
    if (request.isT1) {
        const Project project = request.source.text ? Project::parse(*request.source.text, request.source.file)
                                                    : Project::load(request.source.file);
        const Implementation& implementation = project.kernels.front().implementations.front();
        request.source = SpaceSource::of(project, implementation, implementation.sizes.front());
    }
    const auto device = [known = request.device] {
        return known ? *known : throw Error::failure("the space uses a device's limits; choose a device or a preset");
    };
    return std::make_shared<Space>(request.source.open(device, request.settings));
}

SpaceFacts count(const std::shared_ptr<const Space>& space, Effort effort, const std::stop_token& stop) {
    const Enumerator enumerator(*space, stop);
    SpaceFacts facts{space, space->declarations(), enumerator.warnings(), enumerator.tally(effort)};
    facts.counting = !facts.whole.exact && effort == effortForAKeystroke;
    if (facts.whole.exact && facts.whole.valid == 0) {
        facts.whyEmpty = whyEmpty(enumerator);
        facts.emptying = emptyingConditions(enumerator);
    }
    facts.example =
        facts.whole.exact && facts.whole.valid > 0 ? std::optional(enumerator.list(1).at(0)) : completed(*space, {});
    return facts;
}

} // namespace

void SpaceAnalysis::cancel() {
    counting_.cancel();
    mapping_.cancel();
    explaining_.cancel();
    facts_ = {};
}

template <typename Work, typename Done, typename Failed>
void SpaceAnalysis::run(LatestJob& job, Work work, Done done, Failed failed) {
    job.start(work, std::bind_front(done, this), std::bind_front(failed, this));
}

void SpaceAnalysis::start(const SpaceRequest& request) {
    cancel();
    run(
        counting_, [request](const std::stop_token& stop) { return count(read(request), effortForAKeystroke, stop); },
        &SpaceAnalysis::adopt, &SpaceAnalysis::failed);
}

void SpaceAnalysis::adopt(const SpaceFacts& facts) {
    facts_ = facts;
    emit counted(facts);
    run(
        counting_,
        [facts](const std::stop_token& stop) {
            return funnelOf(Enumerator(*facts.space, stop), facts.whole, effortForAKeystroke);
        },
        [](SpaceAnalysis* self, const std::vector<FunnelStage>& stages) {
            emit self->funnelled(stages);
            if (self->facts_.counting) {
                self->run(
                    self->counting_,
                    [space = self->facts_.space](const std::stop_token& stop) {
                        return count(space, 2 * usualEffort, stop);
                    },
                    &SpaceAnalysis::adopt, &SpaceAnalysis::failed);
            }
        },
        &SpaceAnalysis::failed);
}

void SpaceAnalysis::map(std::size_t x, std::size_t y) {
    mapping_.cancel();
    if (facts_.space && std::max(x, y) < facts_.parameters.size()) {
        run(
            mapping_,
            [facts = facts_, x, y](const std::stop_token& stop) {
                return mapOf(Enumerator(*facts.space, stop), facts.whole, x, y);
            },
            &SpaceAnalysis::mapped, &SpaceAnalysis::failed);
    }
}

void SpaceAnalysis::explain(const std::string& text) {
    explaining_.cancel();
    if (facts_.space) {
        run(
            explaining_,
            [space = facts_.space, text](const std::stop_token&) { return exclusionsOfTyped(*space, text); },
            &SpaceAnalysis::explained, &SpaceAnalysis::notExplained);
    }
}

} // namespace tutti
