#include "gui/partition/list_pane.h"

#include "core/text.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/table_view.h"
#include "partition/file/scenario_file.h"
#include "plots/partition/kernel_groups.h"

#include <QtWidgets>

namespace tutti {
namespace {

struct ListColumn {
    const char* key;
    const char* title;
    const char* implied;
    const char* tip;
};

std::vector<ListColumn> columnsOf(const std::string& list) {
    if (list == "sub_devices") {
        return {
            {"name", "Name", "", "What kernels call it"},
            {"compute_units", "CUs", "adaptive", "A number makes it fixed. Type adaptive to let it share the pool"}};
    }
    if (list == "pipes") {
        return {{"name", "Name", "", "What messages call it"},
                {"from", "From", "", "The kernel that writes it"},
                {"to", "To", "", "The kernel that reads it"},
                {"type", "Type", "", "Of a packet's numbers, such as float32"},
                {"lanes", "Lanes", "1", "The numbers in a packet"},
                {"capacity", "Capacity", "", "The packets that it holds"},
                {"packets", "Packets", "", "Those that pass in one run of its kernels"}};
    }
    return {
        {"name", "Name", "", "What pipes and other kernels call it"},
        {"sub_device", "Sub-device", "", "Where it runs"},
        {"queue", "Queue", "0", "Kernels on one queue of a sub-device run in order"},
        {"arrival_us", "Arrival µs", "0", "When it first arrives"},
        {"workgroups", "Workgroups", "", "How many it has"},
        {"workgroup_size", "Size", "", "The work-items in a workgroup"},
        {"registers", "Registers", "0", "Of each work-item"},
        {"local_bytes", "Local B", "0", "The local memory of a workgroup, in bytes"},
        {"workgroup_us", "Time µs", "", "Of a workgroup that is alone on a CU"},
        {"cu_share", "CU share", "1", "Of a CU's throughput, which one workgroup then uses"},
        {"workgroup_bytes", "Moves B", "0", "The bytes that a workgroup moves to and from memory"},
        {"memory_knee", "Knee", "", "How sharply it feels the memory saturate: 1 is gradually, and 10 or more sharply"},
        {"bandwidth_sensitivity", "Bandwidth sens.", "",
         "How much a load on the memory slows it: 1 is as much as a copy"},
        {"latency_sensitivity", "Latency sens.", "", "How much the queues of a saturated memory slow it"},
        {"after", "After", "", "The kernels that must end first, with commas between them"},
        {"repeats", "Repeats", "1", "How many times it arrives"},
        {"period_us", "Period µs", "", "Between its arrivals"},
        {"deadline_us", "Deadline µs", "", "From each arrival"},
        {"priority", "Priority", "", "Under the priority policy, the highest goes first"},
        {"steps", "Steps", "1", "How many times a workgroup reads its pipes, computes and writes"}};
}

std::string cellText(const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.is_array() ? join(value, ", ") : dumpJson(value);
}

} // namespace

ListPane::ListPane(ScenarioDocument& document, const char* key, const QString& title)
    : document_(document), list_{key},
      table_(new TableView(key, title, [this](int row, int column, const std::string& typed) {
          apply([&](const auto& scenario) {
              return list_.withValue(scenario, row, columnsOf(list_.key)[column].key, typed);
          });
      })) {
    QStringList tips;
    std::ranges::transform(columnsOf(key), std::back_inserter(tips), &ListColumn::tip);
    table_->setColumnTips(tips);
    QPushButton* add = makeButton(QString("add_") + key, tr("Add"));
    QPushButton* remove = makeButton(QString("remove_") + key, tr("Remove"));
    auto* buttons = new QVBoxLayout;
    buttons->setContentsMargins(0, 6, 6, 6);
    buttons->addWidget(add);
    buttons->addWidget(remove);
    buttons->addStretch();
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(table_, 1);
    if (list_.key == "sub_devices") {
        QLabel* note =
            makeParagraph(tr("A number of CUs makes a sub-device fixed, and \"adaptive\" lets it share the rest.\n\n"
                             "On a real GPU a partition changes only between launches. So an adaptive pool runs in the "
                             "simulator and on OpenMP's cores, and a GPU needs fixed sub-devices."),
                          TextStyle::Muted);
        note->setAlignment(Qt::AlignTop);
        note->setContentsMargins(6, 6, 6, 6);
        layout->addWidget(note, 1);
    }
    layout->addLayout(buttons);

    const auto enable = [this, remove] { remove->setEnabled(table_->chosenRow().has_value()); };
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, enable);
    connect(table_->model(), &QAbstractItemModel::modelReset, this, enable);
    connect(add, &QPushButton::clicked, this, [this] {
        apply([this](const auto& scenario) { return list_.withNewRow(scenario, table_->chosenRow()); });
    });
    connect(remove, &QPushButton::clicked, this, [this] {
        apply([this](const auto& scenario) { return list_.withoutRow(scenario, table_->chosenRow().value()); });
    });
    connect(&document, &ScenarioDocument::read, this, &ListPane::fill);
}

void ListPane::fill() {
    setEnabled(document_.scenario() != nullptr);
    if (!isEnabled()) {
        return;
    }
    const std::vector<ListColumn> columns = columnsOf(list_.key);
    Table table;
    std::ranges::transform(columns, std::back_inserter(table.columns), &ListColumn::title);
    for (const Json& entry : toJson(*document_.scenario()).value(list_.key, Json::array())) {
        Table::Row& row = table.rows.emplace_back();
        for (const ListColumn& column : columns) {
            row.emplace_back(cellText(entry.value(column.key, Json(column.implied))));
        }
    }
    if (list_.key == "kernels") {
        table_->setRowColours(KernelGroups::of(*document_.scenario()).byKernel);
    }
    table_->setTable(std::move(table));
}

void ListPane::apply(const std::function<partition::Scenario(const partition::Scenario&)>& edit) {
    try {
        document_.change([&](partition::Scenario& scenario) {
            // The table is a moment behind the text, so a second quick click may mean a row that has gone.
            if (table_->model()->rowCount() == std::ssize(toJson(scenario).value(list_.key, Json::array()))) {
                scenario = edit(scenario);
            }
        });
    } catch (const Error& error) {
        emit refused(error);
    }
}

} // namespace tutti
