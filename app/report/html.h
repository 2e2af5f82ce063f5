// Builds a report from plain text, in HTML that both browsers and Qt's PDF layout understand.
#pragma once

#include "core/table.h"
#include "store/summary.h"
#include <QImage>

namespace tutti {

class Plot;

/// All text is escaped here, so nothing from a user's files can become markup.
class Html {
public:
    /// Pictures are laid out this many pixels wide.
    static constexpr int width = 760;

    explicit Html(const std::string& title);

    void heading(int level, const std::string& text, bool startsPage = false);
    /// It may end in a link to the heading that has the text `see`.
    void paragraph(const std::string& text, const std::string& see = {});
    void code(const std::string& text);
    /// Large figures side by side.
    void figures(const std::vector<Figure>& figures);
    void facts(const std::vector<Fact>& facts);
    void table(const Table& table);
    /// The picture is drawn at any multiple of `width`.
    void picture(const QImage& image, const std::string& caption);
    void plot(Plot& plot, int height, const std::string& caption);

    /// One file that refers to no other.
    QString document() const;

private:
    QString title_;
    QString body_;
};

} // namespace tutti
