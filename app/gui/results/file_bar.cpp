#include "gui/results/file_bar.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

FileBar::FileBar(ResultLibrary& library)
    : library_(library), text_(makeParagraph({})), choices_(new ElidedComboBox),
      read_(makeButton("readFile", tr("Read"))) {
    asCard(this)->setObjectName("fileBar");
    text_->setObjectName("fileQuestion");
    choices_->setObjectName("fileChoices");
    choices_->setAccessibleName(tr("Choices"));
    choices_->setPlaceholderText(tr("Choose…"));
    choices_->setFixedWidth(220);
    auto* cancel = new QPushButton(tr("Cancel"));
    fillWith(*this, makeRow({{text_, 1}, choices_, read_, cancel}), {8, 4, 4, 4});

    delay_.setSingleShot(true); // Most files are read before there is time to say so.
    delay_.setInterval(400);
    connect(&delay_, &QTimer::timeout, this, &FileBar::showState);
    connect(&library, &ResultLibrary::readingChanged, this, [this] {
        if (questions_.empty()) {
            if (library_.reading().empty()) {
                showState();
            } else {
                delay_.start();
            }
        }
    });
    connect(&library, &ResultLibrary::asked, this, [this](const Ambiguity& doubt, const ResultLibrary::Source& source) {
        std::erase_if(questions_, [&](const auto& question) { return question.second.file == source.file; });
        questions_.emplace_back(doubt, source);
        showState();
    });
    connect(choices_, &QComboBox::currentIndexChanged, read_, [this](int index) { read_->setEnabled(index >= 0); });
    connect(read_, &QPushButton::clicked, this, [this] {
        auto [doubt, source] = questions_.back();
        questions_.pop_back();
        source.options.*doubt.option = doubt.choices.at(choices_->currentIndex());
        showState();
        library_.add(source.file, source.options);
    });
    connect(cancel, &QPushButton::clicked, this, [this] {
        if (questions_.empty()) {
            library_.cancel();
        } else {
            questions_.pop_back();
        }
        showState();
    });
    showState();
}

void FileBar::showState() {
    delay_.stop();
    choices_->clear();
    choices_->setVisible(!questions_.empty());
    read_->setVisible(!questions_.empty());
    read_->setEnabled(false);
    setVisible(!questions_.empty() || !library_.reading().empty());
    if (questions_.empty()) {
        text_->setText(tr("Reading %1…").arg(toQt(library_.reading().filename())));
        return;
    }
    const auto& [doubt, source] = questions_.back();
    const QString question = doubt.option == &ImportOptions::timeColumn ? tr("Which column of %1 holds the times?")
                                                                        : tr("Which is the decimal mark in %1?");
    text_->setText(question.arg(toQt(source.file.filename())));
    text_->setToolTip(literalHtml(toQt(doubt.diagnostic())));
    std::ranges::for_each(doubt.choices, [this](const std::string& choice) { choices_->addItem(toQt(choice)); });
    choices_->setCurrentIndex(-1);
}

} // namespace tutti
