#include "gui/widgets/theme.h"

#include "plots/colours.h"

#include <QApplication>
#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QProxyStyle>
#include <QSettings>
#include <QStyleOption>
#include <QSvgRenderer>
#include <QWidget>

namespace tutti {
namespace {

QByteArray resource(const QString& name) {
    QFile file(":/" + name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette paletteOf(Theme theme) {
    struct Shade {
        QPalette::ColorRole role;
        QRgb light;
        QRgb dark;
    };
    constexpr Shade shades[] = {
        {QPalette::Window, 0xf3f4f6, 0x26292e},        {QPalette::Base, 0xffffff, 0x1c1e22},
        {QPalette::AlternateBase, 0xf7f8fa, 0x212428}, {QPalette::Button, 0xf6f7f9, 0x33373d},
        {QPalette::WindowText, 0x1d2126, 0xe3e6ea},    {QPalette::Text, 0x1d2126, 0xe3e6ea},
        {QPalette::ButtonText, 0x1d2126, 0xe3e6ea},    {QPalette::PlaceholderText, 0x5f6670, 0xa0a6ae},
        {QPalette::Light, 0xffffff, 0x3d4148},         {QPalette::Midlight, 0xe8eaee, 0x2f3339},
        {QPalette::Mid, 0xd5d9de, 0x3d4148},           {QPalette::Dark, 0xa9afb7, 0x15171a},
        {QPalette::Highlight, 0x0072b2, 0x2a7fb8},     {QPalette::HighlightedText, 0xffffff, 0xffffff},
        {QPalette::Link, 0x0072b2, 0x56b4e9},          {QPalette::ToolTipBase, 0xffffff, 0x33373d},
        {QPalette::ToolTipText, 0x1d2126, 0xe3e6ea},
    };
    const bool dark = theme == Theme::Dark;
    QPalette palette{QColor(dark ? shades[0].dark : shades[0].light)};
    for (const Shade& shade : shades) {
        palette.setColor(shade.role, dark ? shade.dark : shade.light);
    }
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::PlaceholderText}) {
        palette.setColor(QPalette::Disabled, role, dark ? 0x70767e : 0x9ba1a9);
    }
    return palette;
}

/// Fusion outlines a check box in a darker shade of the window, which cannot be seen in a dark theme. Nor do its own
/// icons suit ours.
class Style : public QProxyStyle {
public:
    Style() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if ((element == PE_IndicatorItemViewItemCheck || element == PE_IndicatorCheckBox) &&
            Colours(option->palette).dark) {
            painter->save();
            painter->setPen(option->palette.placeholderText().color());
            painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
            painter->restore();
        }
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        const bool unwanted = hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText;
        return unwanted ? 0 : QProxyStyle::styleHint(hint, option, widget, data);
    }

    QIcon standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const override {
        return icon == SP_MessageBoxQuestion || icon == SP_MessageBoxWarning || icon == SP_MessageBoxInformation
                   ? themedIcon("warning", 0xe69f00)
               : icon == SP_TitleBarCloseButton  ? themedIcon("close")
               : icon == SP_TitleBarNormalButton ? themedIcon("float")
                                                 : QProxyStyle::standardIcon(icon, option, widget);
    }
};

class ThemedIconEngine : public QIconEngine {
public:
    ThemedIconEngine(QByteArray svg, QColor colour) : svg_(std::move(svg)), colour_(colour) {}

    QIconEngine* clone() const override { return new ThemedIconEngine(svg_, colour_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QPalette palette = QApplication::palette();
        const QColor colour = mode == QIcon::Disabled   ? palette.color(QPalette::Disabled, QPalette::Text)
                              : mode == QIcon::Selected ? palette.highlightedText().color()
                              : colour_.isValid()       ? colour_
                                                        : palette.text().color();
        QSvgRenderer(QByteArray(svg_).replace("currentColor", colour.name().toLatin1())).render(painter, rect);
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        paint(&painter, picture.rect(), mode, state);
        return picture;
    }

private:
    QByteArray svg_;
    QColor colour_;
};

class ThemeFollower : public QObject {
public:
    ThemeFollower(QWidget& widget, std::function<void()> rewrite) : QObject(&widget), rewrite_(std::move(rewrite)) {}

protected:
    bool eventFilter(QObject* /*widget*/, QEvent* event) override {
        if (event->type() == QEvent::PaletteChange && std::exchange(theme_, currentTheme()) != currentTheme()) {
            QMetaObject::invokeMethod(this, rewrite_, Qt::QueuedConnection);
        }
        return false;
    }

private:
    std::function<void()> rewrite_;
    Theme theme_ = currentTheme();
};

} // namespace

void onThemeChange(QWidget& widget, std::function<void()> rewrite) {
    widget.installEventFilter(new ThemeFollower(widget, std::move(rewrite)));
}

Theme currentTheme() {
    return Colours(QApplication::palette()).dark ? Theme::Dark : Theme::Light;
}

Theme preferredTheme() {
    const QVariant dark = QSettings().value("window/dark");
    return !dark.isValid() ? currentTheme() : dark.toBool() ? Theme::Dark : Theme::Light;
}

void applyTheme(Theme theme) {
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle(new Style);
    }
    // A style sheet keeps the palette that it was set under, so it is set again afterwards.
    QApplication::setPalette(paletteOf(theme));
    qApp->setStyleSheet(resource("themes/window.qss"));
}

void rememberTheme(Theme theme) {
    QSettings().setValue("window/dark", theme == Theme::Dark);
}

QIcon themedIcon(const QString& name, const QColor& colour) {
    return QIcon(new ThemedIconEngine(resource("icons/" + name + ".svg"), colour));
}

QAction* makeAction(const char* name, const QString& text, const QKeySequence& keys, QObject* owner) {
    auto* action = new QAction(themedIcon(name), text, owner);
    action->setObjectName(name);
    action->setShortcut(keys);
    return action;
}

} // namespace tutti
