// Reads and counts a space on other threads as it is edited. Each new request cancels the one before.
#pragma once

#include "gui/jobs/latest_job.h"
#include "project/plan/space_source.h"
#include "space/interpretation.h"
#include "space/survey.h"

#include <QObject>

namespace tutti {

struct SpaceRequest {
    SpaceSource source; ///< With its text.
    bool isT1 = false;
    std::optional<DeviceInfo> device;
    std::vector<Setting> settings;
};

struct SpaceFacts {
    std::shared_ptr<const Space> space;
    std::vector<Space::Declaration> parameters;
    std::vector<Warning> warnings;
    Tally whole;
    bool counting = false; ///< The count is an estimate, and an exact one is being tried.
    std::string whyEmpty;
    std::vector<Space::Condition> emptying;
    std::optional<Configuration> example;
};

class SpaceAnalysis : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    void start(const SpaceRequest& request);
    void cancel();
    /// Of the space last counted. An earlier map is cancelled.
    void map(std::size_t x, std::size_t y);
    /// Likewise. `text` is a configuration as typed.
    void explain(const std::string& text);
    bool busy() const { return counting_.running() || mapping_.running() || explaining_.running(); }

signals:
    void counted(const tutti::SpaceFacts& facts);
    void failed(const tutti::Error& error);
    void funnelled(const std::vector<tutti::FunnelStage>& stages);
    void mapped(const tutti::SpaceMap& map);
    void explained(const std::vector<tutti::Exclusion>& exclusions);
    void notExplained(const tutti::Error& error);

private:
    template <typename Work, typename Done, typename Failed>
    void run(LatestJob& job, Work work, Done done, Failed failed);
    void adopt(const SpaceFacts& facts);

    LatestJob counting_;
    LatestJob mapping_;
    LatestJob explaining_;
    SpaceFacts facts_;
};

} // namespace tutti
