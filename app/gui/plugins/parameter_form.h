// A form for a plugin's parameters, built from its metadata.
#pragma once

#include "plugin/plugin.h"

class QWidget;

namespace tutti {

/// `changed` is given all the values whenever one has become another valid one.
QWidget* makeParameterForm(const Plugin& plugin, const NamedValues& values,
                           const std::function<void(const NamedValues&)>& changed);

} // namespace tutti
