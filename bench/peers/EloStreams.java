import static org.apache.kafka.streams.StreamsConfig.consumerPrefix;
import static org.apache.kafka.streams.StreamsConfig.producerPrefix;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/**
 * The race's job in Kafka Streams, tuned for throughput.
 *
 * <p>Arguments: BROKERS APPLICATION SOURCE SINK LAYOUT GUARANTEE. With exactly_once_v2 it also drops repeated ids.
 */
public final class EloStreams {
  private static final String PLAYERS = "players";
  private static final String IDS = "ids";
  private static final int TOP = 100;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ObjectReader MATCHES = JSON.readerFor(Match.class);

  public static void main(String[] args) {
    String brokers = args[0], application = args[1], source = args[2], sink = args[3], guarantee = args[5];
    boolean scattered = args[4].equals("scattered");
    boolean exact = guarantee.equals(StreamsConfig.EXACTLY_ONCE_V2);

    var builder = new StreamsBuilder();
    // The cache folds a player's updates into one changelog record a commit. An id is written once, so it has none.
    builder.addStateStore(store(PLAYERS).withCachingEnabled());
    builder.addStateStore(store(IDS));
    KStream<String, byte[]> matches = builder.stream(source);
    if (scattered) {
      // One board can use only one partition, and each idle one would be a task to poll.
      matches = matches.selectKey((key, json) -> Match.of(json).board).repartition(Repartitioned.numberOfPartitions(1));
    }
    matches.process(() -> new Board(exact), PLAYERS, IDS).to(sink);

    var settings = new Properties();
    settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, brokers);
    settings.put(StreamsConfig.APPLICATION_ID_CONFIG, application);
    settings.put(StreamsConfig.STATE_DIR_CONFIG, "state");
    settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
    settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.ByteArraySerde.class);
    settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee);
    // Each commit flushes the cache. Exactly-once is let off with one a second, though readers then wait that long.
    settings.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, exact ? 1_000 : 30_000);
    settings.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 256 << 20);
    settings.put("buffered.records.per.partition", 20_000);
    settings.put(consumerPrefix("max.poll.records"), 10_000);
    settings.put(consumerPrefix("max.partition.fetch.bytes"), 4 << 20);
    settings.put(producerPrefix("batch.size"), 512 << 10);
    settings.put(producerPrefix("linger.ms"), 20);
    new KafkaStreams(builder.build(), settings).start();
  }

  /** In memory, which is faster than RocksDB. Its changelog makes it durable. */
  private static StoreBuilder<KeyValueStore<String, byte[]>> store(String name) {
    return Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), Serdes.String(), Serdes.ByteArray());
  }

  @JsonIgnoreProperties(ignoreUnknown = true)
  static final class Match {
    public String board, id, a, b, result;

    static Match of(byte[] json) {
      try {
        return MATCHES.readValue(json);
      } catch (IOException cause) {
        throw new UncheckedIOException(cause);
      }
    }

    double share() {
      return switch (result) {
        case "a" -> 1;
        case "b" -> 0;
        default -> 0.5;
      };
    }
  }

  static final class Player {
    public final String id;
    public double rating = 1500;
    public int count;

    Player(String id) {
      this.id = id;
    }

    byte[] save() {
      return ByteBuffer.allocate(Double.BYTES + Integer.BYTES).putDouble(rating).putInt(count).array();
    }

    void load(byte[] saved) {
      var fields = ByteBuffer.wrap(saved);
      rating = fields.getDouble();
      count = fields.getInt();
    }
  }

  record Leaderboard(long events, List<Player> entries) {}

  /** Writes through to the store, but reads and ranks on the heap, where nothing has to be deserialized. */
  static final class Board extends ContextualProcessor<String, byte[], String, byte[]> {
    private static final byte[] PRESENT = {};
    private static final Comparator<Player> WEAKEST_FIRST = Comparator.comparingDouble(player -> player.rating);

    private final boolean deduplicates;
    private final Map<String, Player> byId = new HashMap<>();
    // The same players again, because a list is much faster to scan than a map.
    private final List<Player> roster = new ArrayList<>();
    private KeyValueStore<String, byte[]> players, ids;
    private long events;
    private String changedBoard;

    Board(boolean deduplicates) {
      this.deduplicates = deduplicates;
    }

    @Override
    public void init(ProcessorContext<String, byte[]> context) {
      super.init(context);
      players = context.getStateStore(PLAYERS);
      ids = context.getStateStore(IDS);
      try (var restored = players.all()) {
        restored.forEachRemaining(saved -> player(saved.key).load(saved.value));
      }
      events = roster.stream().mapToLong(player -> player.count).sum() / 2;
      context.schedule(Duration.ofMillis(100), PunctuationType.WALL_CLOCK_TIME, this::publish);
    }

    @Override
    public void process(Record<String, byte[]> record) {
      var match = Match.of(record.value());
      if (deduplicates && ids.putIfAbsent(match.id, PRESENT) != null) {
        return;
      }
      Player a = player(match.a), b = player(match.b);
      double expected = 1 / (1 + Math.pow(10, (b.rating - a.rating) / 400));
      double gain = 32 * (match.share() - expected);
      award(a, gain);
      award(b, -gain);
      events++;
      changedBoard = match.board;
    }

    private Player player(String id) {
      var player = byId.get(id);
      if (player == null) {
        player = new Player(id);
        byId.put(id, player);
        roster.add(player);
      }
      return player;
    }

    private void award(Player player, double points) {
      player.rating += points;
      player.count++;
      players.put(player.id, player.save());
    }

    private List<Player> top() {
      var leaders = new PriorityQueue<>(WEAKEST_FIRST);
      for (var player : roster) {
        if (leaders.size() < TOP) {
          leaders.add(player);
        } else if (player.rating > leaders.peek().rating) {
          leaders.remove();
          leaders.add(player);
        }
      }
      return leaders.stream().sorted(WEAKEST_FIRST.reversed()).toList();
    }

    private void publish(long now) {
      if (changedBoard == null) {
        return;
      }
      try {
        context().forward(new Record<>(changedBoard, JSON.writeValueAsBytes(new Leaderboard(events, top())), now));
      } catch (IOException cause) {
        throw new UncheckedIOException(cause);
      }
      changedBoard = null;
    }
  }
}
