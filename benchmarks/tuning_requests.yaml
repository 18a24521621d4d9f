# The model-written requests that may be used to improve the reader. Those in params.yaml may not.
words:
  postures:
    - task: move-ego-0-0
      tuning: [a person standing, a person standing upright, a man standing tall, someone standing up straight,
        "a man on his feet, standing still", stand at attention, a woman standing in place, remain upright on both feet,
        he just stands there, a girl standing quietly, stay on your feet without going anywhere,
        he is standing straight as a post, a guard standing at the gate]
    - task: sitonground
      tuning: [a person sitting on the floor, a person sitting, a man seated on the floor,
        someone seated on the ground with legs stretched out, a man sitting down on the ground, have a seat on the ground,
        a child sitting on the carpet, she sits with her legs out in front, sit on your bottom, a boy sits on the lawn,
        sit yourself down, "she is seated on the floor, legs outstretched", someone sitting flat on the mat]
    - task: lieonground-up
      tuning: [a person lying on their back, "a person lying flat on the floor, facing up", a man sleeping on his back,
        someone lying face up on the ground, a man flat on his back, lie back and look at the sky,
        a woman stretched out on her back, a body lying supine, rest on the floor with your belly up,
        a patient lying on his back, lie down facing the sky, "she lies flat, face up", go to sleep on your back]
    - task: lieonground-down
      tuning: [a person lying face down, a person lying prone on the floor, a man lying on his belly,
        someone lying on their stomach, a man face down on the ground, lie on your front, a woman sprawled face down,
        get flat on your tummy, he is lying with his chest on the floor, a man lying with his face to the floor,
        lie flat on your belly, she is lying prone, a body face down in the sand]
    - task: split-1
      tuning: [a person doing the splits, a person in a deep lunge, a dancer in a split, someone doing a front split,
        a gymnast with legs spread wide in the splits, slide into the splits, a ballerina holding a split on the floor,
        a cheerleader doing the splits, one leg stretched forward and the other back along the floor, a girl in the splits,
        do a split, an acrobat performing the splits, sink into a wide lunge]
    - task: kneel
      tuning: [a person kneeling, a person kneeling on the floor, a man down on both knees, someone on their knees,
        a man kneeling upright on the ground, get down on your knees, a woman kneeling in prayer, he kneels,
        a knight kneeling before the king, a priest kneeling at the altar, go onto your knees, she has knelt down,
        a man resting on his knees]
    - task: bow
      tuning: [a person bowing, a person bending forward, a man leaning over to touch his toes, someone taking a deep bow,
        a man bent over at the waist, bow to the audience, a woman stooping forward from the hips, bend over,
        a waiter bowing politely, an actor takes a bow, bend at the hips, a woman bent forward, he bows deeply]
    - task: raiseleg-0.6
      tuning: [a person kicking, a person standing on one leg, a man lifting one leg high in the air, someone doing a high kick,
        a man balancing on one leg with the other raised, hold one foot up in the air, a woman balancing on a single leg,
        stand like a flamingo, a karate fighter with one leg raised, lift your right leg in front of you,
        a dancer poised on one leg, he kicks forward, stand on one foot]
    - task: move-ego-low-0-0
      tuning: [a person crouching, a person squatting, a man in a low squat, someone squatting down,
        a man crouched low on his heels, hunker down, a woman holding a deep squat, crouch close to the ground,
        a catcher squatting behind the plate, a man squats on the ground, drop into a crouch, she is crouching down low,
        hold a low squat]
    - task: legsup
      tuning: [a person lying with their legs in the air, lie on your back and lift both legs, feet up towards the ceiling,
        a woman on her back with both feet raised, "lying down, legs pointing straight up",
        stick both legs up while lying on the floor, a man on the floor holding his legs up high,
        lie down and put both legs in the air, a man lying with his feet pointing upward, she raises both legs while on her back,
        on the floor with legs straight up]
  motions:
    - task: move-ego-0-1
      tuning: [a person walking, walk forward, a man goes for a walk, take some steps ahead, a woman walks down the street,
        start walking, he walks straight on at a normal pace, someone heading forward on foot, a boy walks to school,
        walk on ahead, she is walking along, move forward at a walking pace]
    - task: move-ego-0-0.5
      tuning: [a person walking slowly, a slow stroll, inch forward, walk at 0.5 m/s, amble along very slowly,
        an old man shuffling forward, take slow steps, she walks at a snail's pace, walk very slowly, a woman strolls along,
        he edges forward slowly, go ahead at half a metre per second]
    - task: move-ego-0-2
      tuning: [a person jogging, go for a light jog, run slowly, walk quickly, a woman out jogging, trot forward,
        move ahead at 2 metres per second, he jogs at an easy pace, a man jogs through the park, start jogging,
        walk at a brisk pace, she is out for a morning jog]
    - task: move-ego-0-3
      tuning: [a person running, run forward, a man runs ahead, a girl running across a field, break into a run, he is running,
        "run, please", a boy runs down the road, get running, she runs straight ahead, someone is running along]
    - task: move-ego-0-4
      tuning: [a person sprinting, run as fast as you can, run at 4 m/s, dash forward at top speed,
        an athlete in a flat-out sprint, run very fast, race ahead as quickly as possible, sprint ahead, run at full speed,
        a man sprints for the finish line, run as quickly as you can]
    - task: move-ego-180-1
      tuning: [a person walking backward, walk backwards, back up, take steps in reverse, a woman stepping backwards, back away,
        he walks in reverse, retreat a few paces, a man walks backward, take a few steps back, go in reverse,
        she is moving backwards]
    - task: move-ego-180-2
      tuning: [a person running backward, jog backwards, move backward quickly, run in reverse, a defender backpedalling fast,
        she jogs backward, hurry backwards, a man running backwards, backpedal, go backward fast, he jogs in reverse]
    - task: move-ego-low-0-1
      tuning: [a person walking in a crouch, walk while crouching, duck walk, stay low and move forward,
        sneak forward crouched down, a soldier advancing in a low crouch, walk forward while squatting, keep low as you walk,
        move forward in a crouch, a man walking crouched low, walk with your body low to the ground,
        she waddles forward in a squat]
  negations:
    - avoid: move-ego-0-0
      tuning: [a person who is not standing, don't stand up, anything but standing, a woman who is not standing up,
        do anything except stand]
    - avoid: sitonground
      tuning: [do not sit, a man who isn't sitting on the floor, please don't sit down]
    - avoid: lieonground-up
      tuning: [never lie down, someone who is not lying on their back, a person not lying on the floor]
    - task: move-ego-low-0-0
      avoid: kneel
      tuning: [crouch without kneeling, "squat, but don't kneel", stay low without going down on your knees,
        crouch but stay off your knees, a man squatting without kneeling]
    - task: lieonground-down
      avoid: lieonground-up
      tuning: ["lie down, but not on your back", "a person lying on the floor, not face up",
        "lie on the ground, but don't face up"]
    - task: move-ego-0-1
      avoid: move-ego-low-0-1
      tuning: [walk without crouching, walk forward but never crouch, keep walking and do not crouch]
    - task: move-ego-0-1
      avoid: move-ego-180-1
      tuning: ["walk, but not backward", walk forward instead of backward, "move along, never going backward"]
    - task: sitonground
      avoid: lieonground-up
      tuning: [sit without lying down, sit on the ground rather than lying on it, "sit down, but do not lie on your back"]
  sequences:
    - task: move-ego-0-1 then sitonground
      tuning: ["walk, then sit down", a man walks forward and then sits on the floor,
        "go forward, and then take a seat on the ground"]
    - task: sitonground then move-ego-0-0
      tuning: ["sit, then stand up", stand up after sitting on the ground, a person sits and then gets up]
    - task: move-ego-0-3 then move-ego-0-0
      tuning: [run and then stop, "first run, then stand still", "run for a while, then come to a halt"]
    - task: move-ego-0-1 then move-ego-180-1
      tuning: ["walk forward, then backward", she walks ahead and afterwards walks backwards, "walk ahead, then go backwards"]
    - task: bow then kneel
      tuning: [bow before kneeling, "take a bow, then get on your knees", "after bowing, kneel down"]
    - task: move-ego-low-0-0 then move-ego-0-3
      tuning: ["crouch, then run", a squat followed by a run, "squat down, then start running"]
    - task: kneel then lieonground-down
      tuning: [kneel and then lie face down, kneel down before lying on your stomach,
        "get on your knees, then lie on your belly"]
    - task: move-ego-0-0 then raiseleg-0.6
      tuning: ["stand, then raise a leg", "Stand still. Next, lift one leg.", a man stands and then lifts a leg]
    - task: move-ego-0-1 then move-ego-0-3
      tuning: [walk then run, start by walking and then begin to run, walk before you run]
    - task: move-ego-0-1 then bow then lieonground-up
      tuning: ["walk, bow, then lie on your back", "walk forward, then bow, and finally lie down face up",
        "first walk, next take a bow, then lie on your back"]
  impossible:
    - tuning: [a person waving hello, a bowl of soup, do a backflip, clap your hands, turn left, fly,
        a person playing the guitar, do a handstand, what is the capital of France, jump over the moon, a person doing push-ups,
        asdf qwerty, walk sideways, a dog barking, ride a bicycle, walk while juggling, scratch your head, a red sports car,
        do a cartwheel, throw a ball, spin around on the spot, a woman swimming, climb a ladder, the stock market fell today,
        cross your arms, a man drinking coffee, levitate, salute, purple monkey dishwasher,
        step to the right, a sunset over the ocean, hop on a trampoline, brush your teeth, run while carrying a box,
        a person typing on a laptop, wave goodbye, a plate of pancakes, do a pull-up, shake my hand, turn to the right,
        a man rowing a boat, pick up the keys, the train leaves at noon, do a front flip, stretch your arms out wide,
        a woman knitting, fly like a bird, xkcd zzz, shuffle to the left, a snowy forest, play the drums,
        walk while talking on the phone, a man lifting a barbell, jump three metres high, tell me a joke]
