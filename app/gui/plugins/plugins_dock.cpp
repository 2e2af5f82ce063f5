#include "gui/plugins/plugins_dock.h"

#include "core/lists.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/file_dialogs.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {
namespace {

const PolicyEntry* entryAt(const PolicyCatalogue& catalogue, const QListWidgetItem* item) {
    return findBy(catalogue.entries(), &PolicyEntry::key,
                  item != nullptr ? item->data(Qt::UserRole).toString().toStdString() : "");
}

class PolicyList : public QListWidget {
public:
    explicit PolicyList(const PolicyCatalogue& catalogue) : catalogue_(catalogue) {
        setObjectName("policies");
        setAccessibleName(tr("Policies"));
        setFrameShape(QFrame::NoFrame);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setDragDropMode(DragOnly);
        setContextMenuPolicy(Qt::ActionsContextMenu);
    }

protected:
    QMimeData* mimeData(const QList<QListWidgetItem*>& items) const override {
        const PolicyEntry* entry = entryAt(catalogue_, items.value(0));
        return entry != nullptr ? entry->chosen.toMimeData() : nullptr;
    }

private:
    const PolicyCatalogue& catalogue_;
};

QString groupOf(const PolicyEntry& entry) {
    return !entry.usable  ? QObject::tr("Not installed")
           : entry.plugin ? QObject::tr("Installed")
                          : QObject::tr("Built in");
}

using Typed = std::function<void(const QString&)>;

QWidget* makeParameterField(const PluginParameter& parameter, const Value& value, const Typed& typed) {
    if (const bool* on = std::get_if<bool>(&value)) {
        auto* box = new QCheckBox;
        box->setChecked(*on);
        QObject::connect(box, &QCheckBox::toggled, box, [typed](bool now) { typed(now ? "true" : "false"); });
        return box;
    }
    if (!parameter.choices.empty()) {
        auto* box = new ElidedComboBox;
        std::ranges::for_each(parameter.choices, [box](const std::string& choice) { box->addItem(toQt(choice)); });
        box->setCurrentText(toQt(toText(value)));
        QObject::connect(box, &QComboBox::currentTextChanged, box, typed);
        return box;
    }
    auto* line = new QLineEdit(toQt(toText(value)));
    QObject::connect(line, &QLineEdit::textEdited, line, typed);
    return line;
}

/// A form for a plugin's parameters. `changed` is given all the values whenever one has become another valid one.
QWidget* makeParameterForm(const Plugin& plugin, const NamedValues& values,
                           const std::function<void(const NamedValues&)>& changed) {
    auto* form = new QWidget;
    auto* rows = new QFormLayout(form);
    rows->setContentsMargins({});
    rows->setVerticalSpacing(4);
    rows->setRowWrapPolicy(QFormLayout::WrapLongRows);
    QLabel* complaint = makeParagraph({});
    complaint->setObjectName("complaint");
    const auto current = std::make_shared<NamedValues>(values);
    for (std::size_t place = 0; place < values.size(); ++place) {
        const PluginParameter& parameter = plugin.parameters[place];
        QWidget* field = makeParameterField(parameter, values[place].value, [=](const QString& text) {
            try {
                (*current)[place].value = parameterValue(parameter, text.trimmed().toStdString(), plugin.name);
                complaint->hide();
                changed(*current);
            } catch (const Error& error) {
                complaint->setText(toQt(error.cause()));
                complaint->show();
            }
        });
        field->setObjectName(toQt(parameter.name));
        field->setAccessibleName(field->objectName());
        field->setMinimumWidth(60);
        field->setToolTip(literalHtml(toQt(parameter.description)));
        rows->addRow(makeLabel(field->objectName()), field);
    }
    rows->addRow(complaint);
    complaint->hide();
    return form;
}

} // namespace

PluginsDock::PluginsDock(PolicyCatalogue& catalogue)
    : QDockWidget(tr("Plugins")), catalogue_(catalogue), add_(new QAction(tr("Add &Plugin…"), this)),
      new_(new QAction(tr("New Polic&y…"), this)), remove_(new QAction(tr("&Remove"), this)),
      list_(new PolicyList(catalogue)), details_(new QScrollArea),
      install_(makeButton("install", tr("Install"), tr("Let runs load this plugin"))),
      toGraph_(makeButton("toGraph", tr("To Graph"), tr("Make it the graph's policy"))),
      toTask_(makeButton("toTask", tr("To Task"), tr("Make it the selected task's policy"))),
      cancel_(makeButton("cancelCheck", tr("Cancel the Build"))) {
    setObjectName("plugins");
    remove_->setObjectName("removePlugin");
    remove_->setShortcut(QKeySequence::Delete);
    remove_->setShortcutContext(Qt::WidgetShortcut);
    list_->addActions({remove_, add_, new_});
    details_->setAccessibleName(tr("Details"));
    details_->setFrameShape(QFrame::NoFrame);
    details_->setWidgetResizable(true);
    details_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* buttons = new QHBoxLayout;
    buttons->setContentsMargins(6, 0, 6, 6);
    buttons->setSpacing(4);
    for (QPushButton* button : {install_, toGraph_, toTask_, cancel_}) {
        button->hide(); // Or the dock would start wide enough for all four.
        buttons->addWidget(button);
    }
    QVBoxLayout* layout = makeColumn({{list_, 7}, {details_, 3}, buttons});
    layout->setSpacing(2);
    setWidget(makePanel(layout));

    connect(&catalogue, &PolicyCatalogue::listChanged, this, &PluginsDock::fill);
    connect(&catalogue, &PolicyCatalogue::checkingChanged, this, &PluginsDock::showButtons);
    connect(&catalogue, &PolicyCatalogue::added, this, &PluginsDock::select);
    connect(list_, &QListWidget::currentItemChanged, this, &PluginsDock::showCurrent);
    connect(add_, &QAction::triggered, this, &PluginsDock::askToAdd);
    connect(new_, &QAction::triggered, this, &PluginsDock::askForNew);
    connect(remove_, &QAction::triggered, this, [this] { catalogue_.remove(current()->name); });
    connect(install_, &QPushButton::clicked, this, [this] { catalogue_.install(current()->plugin->origin); });
    connect(toGraph_, &QPushButton::clicked, this, [this] { emit assigned(current()->chosen, false); });
    connect(toTask_, &QPushButton::clicked, this, [this] { emit assigned(current()->chosen, true); });
    connect(cancel_, &QPushButton::clicked, &catalogue, &PolicyCatalogue::cancelChecks);
    fill();
}

const PolicyEntry* PluginsDock::current() const {
    return entryAt(catalogue_, list_->currentItem());
}

void PluginsDock::setTargets(bool graph, bool task) {
    hasGraph_ = graph;
    hasTask_ = task;
    showButtons();
}

void PluginsDock::setKind(PolicyKind kind) {
    if (std::exchange(kind_, kind) != kind) {
        const bool forScenario = kind == PolicyKind::Partition;
        toGraph_->setText(kind == PolicyKind::Strategy ? tr("Use") : forScenario ? tr("To Scenario") : tr("To Graph"));
        toGraph_->setToolTip(kind == PolicyKind::Strategy ? tr("Search with it")
                             : forScenario                ? tr("Make it the scenario's policy")
                                                          : tr("Make it the graph's policy"));
        fill();
    }
}

bool PluginsDock::suits(const PolicyEntry& entry) const {
    return (entry.chosen.kind == PolicyKind::Variant ? PolicyKind::Device : entry.chosen.kind) == kind_;
}

void PluginsDock::fill() {
    const std::string before = current() != nullptr ? current()->key() : "";
    list_->clear();
    QString group;
    for (const PolicyEntry& entry : catalogue_.entries()) {
        // What the user has installed is always listed, so that it can be seen to have arrived.
        if (!suits(entry) && !(entry.plugin && entry.usable)) {
            continue;
        }
        if (std::exchange(group, groupOf(entry)) != groupOf(entry)) {
            auto* heading = new QListWidgetItem(group, list_);
            QFont bold = font();
            bold.setWeight(QFont::DemiBold);
            heading->setFont(bold);
            heading->setFlags(Qt::NoItemFlags);
        }
        const QString other =
            entry.chosen.kind == PolicyKind::Strategy ? tr(" (search)") : tr(" (%1s)").arg(nameOf(entry.chosen.kind));
        auto* item = new QListWidgetItem("  " + toQt(entry.name) + (entry.chosen.kind == kind_ ? "" : other), list_);
        item->setData(Qt::UserRole, toQt(entry.key()));
        item->setToolTip(literalHtml(toQt(entry.description)));
        item->setFlags(item->flags().setFlag(Qt::ItemIsDragEnabled, entry.usable));
    }
    select(before);
    showCurrent();
}

void PluginsDock::select(const std::string& name) {
    for (int row = 0; row < list_->count() && !name.empty(); ++row) {
        if (list_->item(row)->data(Qt::UserRole) == toQt(name)) {
            list_->setCurrentRow(row);
        }
    }
}

void PluginsDock::showCurrent() {
    const PolicyEntry* entry = current();
    auto* body = new QWidget;
    auto* layout = new QVBoxLayout(body);
    layout->setContentsMargins(6, 4, 6, 4);
    QLabel* description = makeParagraph(
        entry != nullptr ? toQt(entry->description)
                         : tr("Drag one onto %1. Drop a plugin, or its .cpp, on the window to add it.")
                               .arg(kind_ != PolicyKind::Device ? tr("the page") : tr("a task or the graph")),
        TextStyle::Muted);
    layout->addWidget(description);
    if (entry != nullptr && entry->form() != nullptr) {
        const Plugin& plugin = *entry->form();
        description->setToolTip(entry->plugin ? literalHtml(toQt(entry->plugin->origin)) : QString());
        layout->addWidget(makeParameterForm(
            plugin, parametersIn(entry->chosen.text, plugin),
            [this, key = entry->key()](const NamedValues& values) { catalogue_.setParameters(key, values); }));
    }
    layout->addStretch();
    details_->setWidget(body);
    showButtons();
}

void PluginsDock::showButtons() {
    const PolicyEntry* entry = current();
    const bool offered = entry != nullptr && !entry->usable;
    for (QPushButton* button : {install_, toGraph_, toTask_, cancel_}) {
        button->hide(); // Together they would widen the dock.
    }
    cancel_->setVisible(catalogue_.checking());
    install_->setVisible(offered && !catalogue_.checking());
    for (const auto& [button, hasTarget] : {std::pair(toGraph_, hasGraph_), {toTask_, hasTask_}}) {
        button->setVisible(!offered && !catalogue_.checking() && (button != toTask_ || kind_ == PolicyKind::Device));
        button->setEnabled(entry != nullptr && hasTarget && suits(*entry));
    }
    remove_->setEnabled(entry != nullptr && entry->usable && entry->plugin);
}

void PluginsDock::askToAdd() {
    const QString file = askFileToOpen(this, tr("Add Plugin"), {},
                                       {tr("Plugins and their sources (*.so *.cpp *.cc *.cxx)"), tr("All files (*)")});
    if (!file.isEmpty()) {
        show();
        catalogue_.install(toPath(file));
    }
}

void PluginsDock::askForNew() try {
    const QString folder = askFileToSave(this, tr("Name a New Folder for the Policy"),
                                         QDir::home().filePath("my-policy"), {tr("Folder (*)")});
    if (!folder.isEmpty()) {
        const Path source = copyPluginTemplate(toPath(folder));
        catalogue_.install(source);
        emit created(source);
    }
} catch (const Error& error) {
    emit failed(error);
}

} // namespace tutti
