#include "tune/init/known_launch.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/symbol_names.h"
#include "tune/init/draft/declared_arguments.h"
#include "tune/init/functions.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using evidence::Draft;
using evidence::Routine;

const Routine& routineFor(evidence::Sources& sources, const KnownLaunch& launch) {
    const FunctionName name = FunctionName::of(launch.function);
    const std::size_t count = std::ranges::count(launch.arguments, "", &KnownArgument::symbol);
    const std::vector<const Routine*> kernels = evidence::rankedKernels(sources);
    const auto named = thoseWhere(kernels, [&](const Routine* kernel) { return kernel->name == name.bare(); });
    if (named.empty()) {
        const std::vector<std::string> names = listOf(kernels, [](const Routine* kernel) { return kernel->name; });
        throw Error::badInput(fmt::format("it does not define the kernel '{}'{}", name.bare(),
                                          names.empty() ? "" : abridged(suggestionOrList(name.bare(), names), 500)),
                              {sources.file});
    }
    const Routine& likeliest = **std::ranges::max_element(named, {}, [&](const Routine* kernel) {
        return std::tuple(kernel->parameters.size() == count, kernel->qualifiedName() == name.qualified,
                          kernel->templateParameters.size() == name.templateArguments.size());
    });
    if (likeliest.parameters.size() != count) {
        throw Error::badInput(fmt::format("its {} takes {}, and the program's takes {}; is it the program's source?",
                                          name.bare(), counted(likeliest.parameters.size(), "argument"), count),
                              {sources.file});
    }
    return likeliest;
}

} // namespace

LaunchReader::LaunchReader(const ProposalRequest& request)
    : folder_(request.folder), sources_(std::make_unique<evidence::Sources>(request)) {}

LaunchReader::~LaunchReader() = default;

LaunchReading LaunchReader::read(const KnownLaunch& launch) {
    const Routine& routine = routineFor(*sources_, launch);
    // The host's formulas tell most, if they give this launch.
    auto draft = std::make_unique<Draft>(*sources_, routine);
    std::optional<evidence::KnownCall> call = evidence::readKnownCall(*draft, launch, true);
    if (!call) {
        draft = std::make_unique<Draft>(*sources_, routine);
        call = evidence::readKnownCall(*draft, launch, false);
    }
    findTunables(*draft);
    explainLaunch(*draft);
    describeBuffers(*draft);
    chooseValues(*draft);

    Proposal proposal = render(*draft, folder_);
    Json& kernel = proposal.project["kernels"][0];
    LaunchReading reading{.implementation = kernel["implementations"][0],
                          .size = namedValuesFromJson(kernel["size"]),
                          .notes = draft->notes};
    reading.arguments = evidence::declaredArguments(*draft, launch, *call, reading.size);
    reading.implementation.erase("arguments");
    reading.implementation.erase("reference");
    reading.files[reading.implementation["space"]] = proposal.space;
    if (!proposal.wrapper.empty()) {
        reading.files[reading.implementation["source"]] = proposal.wrapper;
    }
    return reading;
}

} // namespace tutti
