// From a kernel's source file to a project: choose the kernel, then check the space and the settings proposed for it.
#pragma once

#include "gui/jobs/latest_job.h"
#include "tune/init/proposal.h"

#include <QWizard>

class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace tutti {

class CodeEditor;
class ProjectForm;

class NewProjectWizard : public QWizard {
    Q_OBJECT

public:
    /// `source` may be empty.
    NewProjectWizard(const QString& source, QWidget* parent);

    /// The project, which has been saved once the wizard is accepted.
    const Path& projectFile() const { return proposal_.value().file; }

protected:
    void initializePage(int id) override;
    bool validateCurrentPage() override;

private:
    class Page;

    Page* makeKernelPage();
    ProposalRequest request() const;
    /// Reads the source, and runs none of it.
    void propose();
    void start(const ProposalRequest& request);
    void present(const Proposal& proposal);

    std::optional<Proposal> proposal_;
    LatestJob proposing_;
    Page* kernelPage_ = nullptr;
    QLineEdit* source_;
    QComboBox* function_;
    QLineEdit* folder_;
    QLineEdit* includes_;
    QLineEdit* defines_;
    QLineEdit* commands_;
    QPushButton* tryIt_;
    QLabel* trial_;
    QLabel* notes_;
    CodeEditor* space_;
    ProjectForm* form_;
};

} // namespace tutti
