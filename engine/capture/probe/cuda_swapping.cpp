#include "capture/probe/cuda_swapping.h"

#include "core/error.h"
#include "core/lists.h"

namespace tutti::probe {
namespace {

struct LoadedWinner {
    Handle function = nullptr;
    int registers = 0;
    int requiredCluster = 0;
    std::map<std::string, std::pair<Address, std::size_t>> variables;
};

LoadedWinner loadWinner(const Swap& swap) {
    const CudaDriver& driver = lasting<CudaDriver>();
    const char* action = "load the winner";
    Handle module = nullptr;
    LoadedWinner winner;
    driver.check(driver.loadModule(&module, swap.binary.code.data()), action);
    driver.check(driver.findFunction(&winner.function, module, swap.binary.entries.at(0).c_str()), action);
    driver.check(driver.functionAttribute(&winner.registers, cupti::Registers, winner.function), action);
    driver.functionAttribute(&winner.requiredCluster, cupti::RequiredClusterWidth, winner.function);
    driver.setFunctionAttribute(winner.function, cuda::largeClustersAttribute, 1);
    if (swap.launch.sharedBytes > 0) {
        driver.check(driver.setFunctionAttribute(winner.function, cuda::dynamicSharedBytesAttribute,
                                                 static_cast<int>(swap.launch.sharedBytes)),
                     action);
    }
    for (const auto& [name, symbol] : swap.symbols) {
        auto& [address, bytes] = winner.variables[name];
        driver.check(driver.findVariable(&address, &bytes, module, symbol.c_str()), action);
    }
    return winner;
}

/// By the number of their context, which unlike its handle is never used again.
struct LoadedWinners {
    std::mutex mutex;
    std::map<std::pair<std::uint32_t, const Swap*>, LoadedWinner> all;
};

const LoadedWinner& winnerIn(std::uint32_t context, const Swap& swap) {
    auto& winners = lasting<LoadedWinners>();
    const std::scoped_lock lock(winners.mutex);
    const auto found = winners.all.find({context, &swap});
    return found != winners.all.end() ? found->second : winners.all[{context, &swap}] = loadWinner(swap);
}

Bytes parameterFor(const ParameterRecipe& recipe, const ProgramLaunch& launch) {
    if (!recipe.map) {
        return recipe.bytesFor(launch.parameters);
    }
    std::optional<EncodedMap> map = launch.parameters.at(recipe.pieces.at(0).parameter).map;
    if (!map || map->box.size() != recipe.map->box.size()) {
        throw Error::failure("the winner needs another box, and the program's tensor map was not seen being made");
    }
    const CudaDriver& driver = lasting<CudaDriver>();
    map->strides.push_back(0); // The driver reads them even if there are none.
    alignas(TensorMap::bytes) std::array<std::byte, TensorMap::bytes> encoded{};
    driver.check(driver.encodeMap(encoded.data(), map->type, map->shape.size(), map->address, map->shape.data(),
                                  map->strides.data(), recipe.map->box.data(), map->steps.data(), map->interleave,
                                  recipe.map->swizzle, recipe.map->promotion, map->fill),
                 "make the winner's tensor map");
    return {encoded.begin(), encoded.end()};
}

} // namespace

CudaSwap::CudaSwap(const Swap& swap, const cupti::Call& call, CudaCall& target, const LoadedKernel& kernel,
                   const ProgramLaunch& launch)
    : stream_(target.stream()) {
    const CudaDriver& driver = lasting<CudaDriver>();
    const LoadedWinner& winner = winnerIn(call.contextNumber, swap);
    if (swap.launch.blocksPerCluster() > 1 && winner.requiredCluster == 0 && !target.canGiveCluster()) {
        throw Error::failure("the winner needs clusters, which the program's call cannot give");
    }
    std::vector<Bytes> parameters =
        listOf(swap.parameters, [&](const ParameterRecipe& recipe) { return parameterFor(recipe, launch); });
    for (const auto& [name, own] : winner.variables) {
        const LoadedVariable* programs = findBy(kernel.variables, &LoadedVariable::name, name);
        if (programs == nullptr || programs->bytes != own.second) {
            throw Error::failure("the winner's variable " + name + " is not like the program's");
        }
        variables_.push_back({*programs, own.first});
        driver.check(driver.startCopy(own.first, programs->address, own.second, stream_), "copy a variable");
    }
    registers_ = winner.registers;
    target.redirect(winner.function, swap.launch, std::move(parameters));
}

void CudaSwap::finish() const {
    const CudaDriver& driver = lasting<CudaDriver>();
    for (const auto& [programs, winners] : variables_) {
        if (!programs.isConstant) {
            driver.check(driver.startCopy(programs.address, winners, programs.bytes, stream_), "copy a variable");
        }
    }
}

} // namespace tutti::probe
