// Prints the messages that PlantUML itself parses in each file named on standard input. See makers.rs.

import java.io.*;
import java.util.*;
import net.sourceforge.plantuml.*;
import net.sourceforge.plantuml.error.PSystemError;
import net.sourceforge.plantuml.json.*;
import net.sourceforge.plantuml.sequencediagram.*;
import net.sourceforge.plantuml.skin.*;

public class Messages {
    public static void main(String[] arguments) throws IOException {
        // This keeps PlantUML from fetching anything.
        System.setProperty("PLANTUML_SECURITY_PROFILE", "ALLOWLIST");
        System.setProperty("plantuml.allowlist.path", arguments[0]);
        var out = new PrintStream(System.out, true, "UTF-8");
        new BufferedReader(new InputStreamReader(System.in, "UTF-8")).lines().forEach(path -> out.println(parse(path)));
    }

    static JsonObject parse(String path) {
        var diagrams = new JsonArray();
        var refused = false;
        try {
            for (var block : new SourceFileReader(true, new File(path), null, "UTF-8").getBlocks()) {
                refused |= block.getDiagram() instanceof PSystemError;
                if (block.getDiagram() instanceof SequenceDiagram diagram) diagrams.add(messages(diagram));
            }
        } catch (Exception | StackOverflowError failure) {
            refused = true;
        }
        return new JsonObject().add("file", path).add("refused", refused).add("diagrams", diagrams);
    }

    static JsonArray messages(SequenceDiagram diagram) {
        var all = new JsonArray();
        for (var event : diagram.events()) {
            if (!(event instanceof AbstractMessage message) || message.getArrowConfiguration().isHidden()) continue;
            JsonArray from = names(message.getParticipant1()), to = names(message.getParticipant2());
            if (message instanceof MessageExo edge) {
                var outside = new JsonArray().add("the outside");
                if (edge.getType().name().startsWith("FROM")) from = outside;
                else to = outside;
            }
            var label = String.join(" ", message.getLabel());
            all.add(new JsonArray().add(from).add(to).add(label));
            var arrow = message.getArrowConfiguration();
            var hasCross = arrow.getDressing1().getHead() == ArrowHead.CROSSX || arrow.getDressing2().getHead() == ArrowHead.CROSSX;
            if (arrow.getArrowDirection() == ArrowDirection.BOTH_DIRECTION && !hasCross && !from.equals(to))
                all.add(new JsonArray().add(to).add(from).add(label));
            if (message instanceof Message many)
                for (var further : many.getMulticast()) all.add(new JsonArray().add(from).add(names(further)).add(label));
        }
        return all;
    }

    static JsonArray names(Participant lifeline) {
        var caption = new StringJoiner(" ");
        for (var line : lifeline.getDisplay(false)) if (line instanceof String text) caption.add(text);
        return new JsonArray().add(lifeline.getCode()).add(caption.toString());
    }
}
