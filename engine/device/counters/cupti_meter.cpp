// An NVIDIA GPU's metrics, through CUPTI's range profiler. Each pass that a metric needs is a launch of its own.
#include "core/error.h"
#include "device/counters/meter.h"

#if __has_include(<cupti_range_profiler.h>)

#include "core/lists.h"
#include "core/shared_library.h"
#include "device/cuda/toolkit.h"

#include <algorithm>
#include <cmath>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <fmt/format.h>

// A function's parameters, with the size by which CUPTI tells their version, and a call that is checked by the header.
#define CUPTI_PARAMETERS(type, ...)                                                                                    \
    type {                                                                                                             \
        .structSize = std::min<std::size_t>(type##_STRUCT_SIZE, firstSize<type>) __VA_OPT__(, ) __VA_ARGS__            \
    }
#define CUPTI_CALL(function, type, ...) call<decltype(function)>(#function, CUPTI_PARAMETERS(type, __VA_ARGS__))

namespace tutti {
namespace {

/// Later releases add fields to these parameters. Every release takes them at the size that they had in CUDA 12.6, and
/// an older one may refuse a newer size.
template <typename Parameters>
constexpr std::size_t firstSize = sizeof(Parameters);
template <>
constexpr std::size_t firstSize<CUpti_Profiler_GetCounterAvailability_Params> =
    CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_GetCounterAvailability_Params, pCounterAvailabilityImage);
template <>
constexpr std::size_t firstSize<CUpti_Profiler_Host_Initialize_Params> =
    CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject);
template <>
constexpr std::size_t firstSize<CUpti_RangeProfiler_Enable_Params> =
    CUPTI_PROFILER_STRUCT_SIZE(CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject);

class CuptiMeter : public Meter {
public:
    explicit CuptiMeter(std::vector<std::string> metrics) : metrics_(std::move(metrics)) {
        names_.push_back("gpu__time_duration.sum");
        const SharedLibrary driver({"libcuda.so.1"}, "CUDA needs an NVIDIA GPU and its driver");
        int (*currentContext)(CUcontext*) = nullptr;
        int (*currentDevice)(int*) = nullptr;
        driver.bind(currentContext, "cuCtxGetCurrent");
        driver.bind(currentDevice, "cuCtxGetDevice");
        int device = 0;
        if (currentContext(&context_) != 0 || currentDevice(&device) != 0) {
            throw Error::failure("the GPU is not open");
        }
        CUPTI_CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
        configure(CUPTI_CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params,
                             .deviceIndex = static_cast<std::size_t>(device))
                      .pChipName);
    }

    std::vector<double> measure(const Subject& subject) override {
        CUpti_RangeProfiler_Object* profiler =
            CUPTI_CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = context_)
                .pRangeProfilerObject;
        const auto disable = [&] {
            CUPTI_CALL(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler);
        };
        std::vector<std::uint8_t> data;
        std::size_t ranges = 0;
        try {
            ranges = collect(profiler, subject, data);
        } catch (const Error&) {
            disable();
            throw;
        }
        disable();
        return evaluate(data, ranges);
    }

private:
    template <typename Function, typename Parameters>
    Parameters call(const char* name, Parameters parameters) const {
        Function* function = nullptr;
        library_.bind(function, name);
        const CUptiResult result = function(&parameters);
        if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES) {
            throw Error::failure("the driver keeps the GPU's counters for root, unless it is loaded with "
                                 "NVreg_RestrictProfilingToAdminUsers=0");
        }
        if (result != CUPTI_SUCCESS) {
            decltype(cuptiGetResultString)* describe = nullptr;
            library_.bind(describe, "cuptiGetResultString");
            const char* text = "an unknown error";
            describe(result, &text);
            throw Error::failure(fmt::format("{} gives {}; `ncu --query-metrics` lists the metrics", name, text));
        }
        return parameters;
    }

    void configure(const char* chip) {
        std::vector<std::uint8_t> available(CUPTI_CALL(cuptiProfilerGetCounterAvailability,
                                                       CUpti_Profiler_GetCounterAvailability_Params, .ctx = context_)
                                                .counterAvailabilityImageSize);
        CUPTI_CALL(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params, .ctx = context_,
                   .counterAvailabilityImageSize = available.size(), .pCounterAvailabilityImage = available.data());
        host_ = CUPTI_CALL(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                           .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                           .pCounterAvailabilityImage = available.data())
                    .pHostObject;
        CUPTI_CALL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host_,
                   .ppMetricNames = names_.data(), .numMetrics = names_.size());
        configuration_.resize(CUPTI_CALL(cuptiProfilerHostGetConfigImageSize,
                                         CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host_)
                                  .configImageSize);
        CUPTI_CALL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host_,
                   .configImageSize = configuration_.size(), .pConfigImage = configuration_.data());
    }

    /// Returns how many kernels a launch has. Each is a range.
    std::size_t collect(CUpti_RangeProfiler_Object* profiler, const Subject& subject, std::vector<std::uint8_t>& data) {
        constexpr int mostPasses = 200;
        data.resize(CUPTI_CALL(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
                               .pRangeProfilerObject = profiler, .pMetricNames = names_.data(),
                               .numMetrics = names_.size(), .maxNumOfRanges = mostKernels,
                               .maxNumRangeTreeNodes = mostKernels)
                        .counterDataSize);
        CUPTI_CALL(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
                   .pRangeProfilerObject = profiler, .counterDataSize = data.size(), .pCounterData = data.data());
        CUPTI_CALL(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler,
                   .configSize = configuration_.size(), .pConfig = configuration_.data(),
                   .counterDataImageSize = data.size(), .pCounterDataImage = data.data(), .range = CUPTI_AutoRange,
                   .replayMode = CUPTI_UserReplay, .maxRangesPerPass = mostKernels, .numNestingLevels = 1,
                   .minNestingLevel = 1, .targetNestingLevel = 1);
        bool complete = false;
        for (int pass = 0; pass < mostPasses && !complete; ++pass) {
            subject.restore();
            CUPTI_CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler);
            subject.launch();
            complete =
                CUPTI_CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler)
                    .isAllPassSubmitted != 0;
        }
        CUPTI_CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                   .pRangeProfilerObject = profiler);
        const std::size_t ranges =
            CUPTI_CALL(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
                       .pCounterDataImage = data.data(), .counterDataImageSize = data.size())
                .numTotalRanges;
        if (!complete || ranges == 0 || ranges >= mostKernels) {
            throw Error::failure("CUPTI did not see all of the launches");
        }
        return ranges;
    }

    /// Over several kernels, sums add up, and any other metric is their mean by time.
    std::vector<double> evaluate(std::vector<std::uint8_t>& data, std::size_t ranges) {
        std::vector<double> totals(metrics_.size());
        double time = 0;
        for (std::size_t range = 0; range < ranges; ++range) {
            std::vector<double> values(names_.size(), NAN);
            CUPTI_CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                       .pHostObject = host_, .pCounterDataImage = data.data(), .counterDataImageSize = data.size(),
                       .rangeIndex = range, .ppMetricNames = names_.data(), .numMetrics = names_.size(),
                       .pMetricValues = values.data());
            time += values.back();
            for (std::size_t i = 0; i < totals.size(); ++i) {
                totals[i] += values[i] * (metrics_[i].ends_with(".sum") ? 1 : values.back());
            }
        }
        for (std::size_t i = 0; i < totals.size(); ++i) {
            totals[i] /= metrics_[i].ends_with(".sum") ? 1 : time;
            if (!std::isfinite(totals[i])) {
                throw Error::failure("CUPTI has no value for this launch");
            }
        }
        return totals;
    }

    static constexpr std::uint32_t mostKernels = 64;

    SharedLibrary library_ = cuda::loadCupti();
    std::vector<std::string> metrics_;
    std::vector<const char*> names_ = listOf(metrics_, &std::string::c_str); ///< And last, a kernel's duration.
    CUcontext context_ = nullptr;
    CUpti_Profiler_Host_Object* host_ = nullptr; ///< It lasts as long as the worker.
    std::vector<std::uint8_t> configuration_;
};

} // namespace

std::unique_ptr<Meter> openCuptiMeter(const std::vector<std::string>& metrics) {
    return std::make_unique<CuptiMeter>(metrics);
}

} // namespace tutti

#else

std::unique_ptr<tutti::Meter> tutti::openCuptiMeter(const std::vector<std::string>& /*metrics*/) {
    throw Error::failure("this Tutti was built without CUPTI's headers, which come with CUDA 12.6 and later");
}

#endif
